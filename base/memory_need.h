// Large work asks for its memory first, because Linux grants memory that it lacks and kills the process that uses it.
#pragma once

#include <new>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

/// Throws std::bad_alloc if the process cannot get `now` more bytes. `later` is how much more the steps after this one
/// will need; it only improves the message of `out_of_memory`. Small amounts are granted without asking the OS.
void require_memory(Bytes now, Bytes later = 0);

/// The error to report for any std::bad_alloc. It names the largest need that `require_memory` has been told of.
Error out_of_memory();

/// Forgets that largest need. Call it before each command, so that an error does not quote an earlier command's.
void forget_memory_need();

}  // namespace heaproot
