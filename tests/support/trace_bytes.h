// Builds the bytes of traces, and collects the events read from them. It shares nothing with the readers.
#pragma once

#include <string>
#include <vector>

#include "traces/event.h"

namespace heaproot::testing {

struct TraceBytes {
  std::string bytes;

  TraceBytes& put(uint64_t value, size_t size) {
    for (size_t index = 0; index < size; ++index) bytes += static_cast<char>(index < 8 ? value >> (8 * index) : 0);
    return *this;
  }
  TraceBytes& raw(std::string_view more) {
    bytes += more;
    return *this;
  }
  /// ASCII, with a NUL, in characters of `width` bytes.
  TraceBytes& text(std::string_view ascii, size_t width = 2) {
    for (const char letter : ascii) put(letter, width);
    return put(0, width);
  }
  TraceBytes& pad(size_t alignment) { return put(0, (alignment - bytes.size() % alignment) % alignment); }
};

struct SeenEvent {
  /// "Provider/Name".
  std::string name;
  traces::Nanoseconds time = 0;
  /// As JSON.
  std::string payload;
  std::string stack;
};

struct SeenTrace {
  Result<traces::TraceFacts> facts;
  std::vector<SeenEvent> events;
};

/// Writes `bytes` to `path` and reads every event of it.
SeenTrace read_trace_bytes(const std::string& path, std::string_view bytes);

}  // namespace heaproot::testing
