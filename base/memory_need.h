// Large work asks for its memory first, because Linux grants memory that it lacks and kills the process that uses it.
#pragma once

#include <new>
#include <optional>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

/// If `now` more bytes and `later` more for the steps after this one do not fit, the large arrays go to disk from here
/// on. Throws std::bad_alloc if there is no room there either, and `now` does not fit. Small amounts are granted
/// without asking the OS.
void require_memory(Bytes now, Bytes later = 0);

/// The error to report for any std::bad_alloc. It names the largest need that `require_memory` has been told of.
Error out_of_memory();

/// Call it before each command, with the user's limit if there is one. It forgets the needs of earlier commands.
void reset_memory_need(std::optional<Bytes> limit = {});

/// Nothing unless arrays went to disk since then.
std::optional<Warning> spill_warning();

}  // namespace heaproot
