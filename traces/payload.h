// Decodes a payload by its schema.
#pragma once

#include <variant>

#include "traces/event.h"

namespace heaproot::traces {

/// One step of a walk through the payload's values. The nesting is bounded.
struct PayloadToken {
  enum class Mark : uint8_t { OpenStruct, OpenArray, Close };

  /// Points into the schema. Of no meaning within an array.
  std::string_view name;
  /// Addresses, GUIDs, times, labels and raw bytes are strings.
  std::variant<Mark, bool, int64_t, uint64_t, double, std::string> value;
};

struct Payload {
  /// Every struct and array is closed.
  std::vector<PayloadToken> tokens;
  /// From where the schema ends, or stops fitting.
  ByteView undecoded;
};

Payload decode_payload(const Event& event);

std::string format_hex(ByteView bytes);

}  // namespace heaproot::traces
