// Decodes a payload by its schema.
#pragma once

#include <variant>

#include "traces/event.h"

namespace heaproot::traces {

/// One step of a walk through the payload's values. The nesting is bounded.
struct PayloadToken {
  enum class Mark : uint8_t { OpenStruct, OpenArray, Close };
  /// Addresses, GUIDs, times, labels and raw bytes are strings.
  using Value = std::variant<Mark, bool, int64_t, uint64_t, double, std::string>;

  /// Points into the schema. Of no meaning within an array.
  std::string_view name;
  Value value;
};

struct Payload {
  /// Every struct and array is closed.
  std::vector<PayloadToken> tokens;
  /// The bytes after the last field that could be decoded.
  ByteView undecoded;
};

Payload decode_payload(const Event& event);

std::string format_hex(ByteView bytes);

}  // namespace heaproot::traces
