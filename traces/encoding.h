// The primitive encodings of trace formats, on top of the checked cursor.
#pragma once

#include <string>

#include "base/cursor.h"
#include "traces/guid.h"

namespace heaproot::traces {

/// Seven bits a byte, lowest first.
inline uint64_t read_varint(Cursor& cursor) {
  uint64_t value = 0;
  for (int shift = 0; shift < 70; shift += 7) {
    const uint8_t byte = cursor.u8();
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  cursor.invalidate();
  return 0;
}

/// UTF-16 up to a NUL, which is consumed. A string that was cut to fit its event ends with the bytes.
ByteView take_utf16(Cursor& cursor);
/// The same, converted to UTF-8.
std::string read_utf16(Cursor& cursor);
/// UTF-8 after a varint count of bytes.
inline std::string_view read_counted_text(Cursor& cursor) { return as_text(cursor.take(read_varint(cursor))); }

/// Windows's SYSTEMTIME and FILETIME, in ISO 8601.
std::string read_system_time(Cursor& cursor);
std::string format_file_time(uint64_t file_time);

/// The program that a command line starts, without its folder, extension and arguments, which may be secrets.
std::string program_of(std::string_view command_line);

}  // namespace heaproot::traces
