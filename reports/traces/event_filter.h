// Which events `trace events` lists. An event must pass every test that is set, and one of the values of a list.
#pragma once

#include <optional>

#include "reports/report.h"
#include "traces/event.h"

namespace heaproot {

struct EventFilter {
  /// Parts of names, in any case, with * for anything. The slash of "GC/Start" is optional.
  std::vector<std::string> providers;
  std::vector<std::string> names;
  /// Both included.
  traces::Nanoseconds from = INT64_MIN;
  traces::Nanoseconds to = INT64_MAX;
  std::vector<uint64_t> threads;
  std::optional<uint32_t> pid;
  /// Part of the name or of a value, in any case, or "field=value".
  std::string text;
  /// A GUID, or a path such as "//1/6", which takes in "//1/6/2" but not "//1/60".
  std::string activity;

  bool matches(const traces::EventType& type) const;
  /// All but the type and the text.
  bool matches(const traces::Event& event) const;
  bool matches_text(const traces::EventType& type, const Json& payload) const;
};

}  // namespace heaproot
