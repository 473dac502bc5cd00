// The three ways in which an ETW trace describes events.
#pragma once

#include <optional>

#include "traces/event.h"

namespace heaproot::traces {

/// TraceLogging, which self-describing EventSources use: each event carries its own name and fields.
void describe_by_tracelogging(ByteView schema, uint8_t opcode, EventType& type);

/// The XML manifest that other EventSources log. It reads what EventSource generates, not all of XML.
std::vector<EventType> describe_by_manifest(std::string_view xml);

/// A TRACE_EVENT_INFO, which merging adds for the providers that are installed on the machine.
struct EventInfo {
  Guid provider{};
  EventType type;
};
std::optional<EventInfo> describe_by_event_info(ByteView info);

}  // namespace heaproot::traces
