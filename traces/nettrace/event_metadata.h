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

/// A type whose fields cannot be understood is left without any.
std::optional<EventMetadata> read_event_metadata(ByteView description, bool is_version_6);

}  // namespace heaproot::traces
