// The notation of the built-in schemas: "Count:u32 Reason:u32=GcReason Values:[Count] { Address:ptr Size:u64 }".
//
// Types are u8 to u64, i16 to i64, x32 and x64 (shown in hex), ptr, size (as wide as a pointer), f64, bool, guid, time,
// str, ansi and raw. "[N]" or "[Field]" makes an array of the type before it, or else of the struct that follows.
// "@" is the ClrInstanceID that nearly every event of the runtime has.
#pragma once

#include "traces/event.h"

namespace heaproot::traces {

Schema parse_schema_notation(std::string_view notation);

/// Appends an array whose length is `length`: a number, or the name of an earlier field. Its element must follow.
void add_array_field(Schema& schema, std::string name, std::string_view length);

/// Makes the field at `position` the parent of all that follow it so far.
inline void close_field(Schema& schema, size_t position) {
  schema[position].descendants = static_cast<uint32_t>(schema.size() - position - 1);
}

/// The names of the runtime's enumerations, as PerfView spells them: "GcReason", "GcType".
std::span<const std::string_view> runtime_labels(std::string_view enumeration);

}  // namespace heaproot::traces
