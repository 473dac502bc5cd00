// Which events `trace events` lists. An event must pass every test that is set, and one of the values of a list.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/traces/event_fields.h"
#include "traces/event.h"

namespace heaproot {

struct EventSearch {
  /// Part of the event's name or of a value, in any case, or "field=value".
  std::string text;
  RealSpelling spell_real = nullptr;

  bool matches(const traces::EventType& type, const EventFields& fields) const;
};

struct EventFilter {
  /// Parts of names, in any case, with * for anything. The slash of "GC/Start" is optional.
  std::vector<std::string> providers;
  std::vector<std::string> names;
  /// Both included.
  traces::Nanoseconds from = INT64_MIN;
  traces::Nanoseconds to = INT64_MAX;
  std::vector<uint64_t> threads;
  std::optional<uint32_t> pid;
  std::optional<EventSearch> search;
  /// A GUID, or a path such as "//1/6", which includes "//1/6/2" but not "//1/60".
  std::string activity;

  bool matches(const traces::EventType& type) const;
  /// Tests all but the type and `search`, which needs the payload decoded.
  bool matches(const traces::Event& event) const;
};

}  // namespace heaproot
