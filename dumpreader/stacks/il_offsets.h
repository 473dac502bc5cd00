// From an offset into compiled code to one into the method's IL, by the bounds that the compiler recorded.
#pragma once

#include <optional>

#include "dumpreader/clr/pe_image.h"
#include "dumpreader/sources/target.h"

namespace heaproot {

/// `read` counts from the start of the debug information of code that the JIT compiled. Nothing if the code has no
/// bounds. At most 1 MiB of them is read.
std::optional<uint32_t> il_offset_in_jit_code(const ImageReader& read, int major, Arch arch, uint32_t native_offset);

/// `image` is a ReadyToRun image, and `function_index` that of the method's first function in its table.
std::optional<uint32_t> il_offset_in_precompiled_code(const ImageReader& image, int major, uint32_t function_index,
                                                      uint32_t native_offset);

}  // namespace heaproot
