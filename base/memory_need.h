// Large work asks for its memory first, because Linux grants memory that it lacks and kills the process that uses it.
#pragma once

#include <new>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

/// Throws std::bad_alloc if `now` more bytes are not to be had. `later` is what the steps after it will add, for
/// `out_of_memory` to tell. Small amounts cost nothing to ask for.
void require_memory(Bytes now, Bytes later = 0);

/// The error for a std::bad_alloc from anywhere, with the most that `require_memory` was told to expect.
Error out_of_memory();
bool is_out_of_memory(const Error& error);

/// Before work that has nothing to do with the last.
void forget_memory_need();

}  // namespace heaproot
