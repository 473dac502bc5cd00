// The .NET runtimes with a GC of their own. Their heaps are laid out differently, so they are only recognised.
#pragma once

#include <optional>

#include "dumpreader/sources/target.h"

namespace heaproot {

/// The refusal that names .NET Framework or Mono, if `target` runs one.
std::optional<Error> other_runtime(const Target& target);

}  // namespace heaproot
