// How a .nettrace describes a type of event.
#pragma once

#include <optional>

#include "traces/event.h"

namespace heaproot::traces {

struct EventMetadata {
  /// The number by which events refer to the type.
  uint32_t number = 0;
  EventType type;
};

/// What an event's labels say in place of its metadata.
struct TypeOverrides {
  std::optional<uint8_t> opcode;
  std::optional<uint8_t> version;

  auto operator<=>(const TypeOverrides&) const = default;
};

/// A type whose fields cannot be understood is left without any.
std::optional<EventMetadata> read_event_metadata(ByteView description, bool is_version_6, TypeOverrides overrides = {});

}  // namespace heaproot::traces
