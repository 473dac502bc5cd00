// Windows' CONTEXT record, as both minidumps and GetThreadContext give it.
#pragma once

#include <optional>

#include "dumpreader/sources/target.h"

namespace heaproot {

/// Nothing if `context` is too short, or .NET does not run on `arch`.
std::optional<NativeThread> read_windows_context(uint32_t id, Arch arch, ByteView context);

/// The 32-bit registers of a thread under WOW64, from its 64-bit `context` and the address of its 64-bit TEB.
std::optional<NativeThread> read_wow64_context(uint32_t id, Arch host, ByteView context, Address teb,
                                               const AddressSpace& memory);

}  // namespace heaproot
