// The .NET runtimes that are not CoreCLR. Their heaps are laid out differently, so they are only recognised.
#pragma once

#include <optional>

#include "dumpreader/sources/target.h"

namespace heaproot {

/// The refusal that names .NET Framework, Mono or NativeAOT, if `target` runs one. `variables` are the ranges of the
/// program's own writable data.
std::optional<Error> other_runtime(const Target& target, const std::vector<AddressRange>& variables);

}  // namespace heaproot
