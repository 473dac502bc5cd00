#include "analysis/traces/event_filter.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

std::string plain_name(std::string_view name) {
  std::string plain = ascii_lowercase(name);
  std::erase(plain, '/');
  return plain;
}

/// Whether the parts between the stars occur in `name`, in their order.
bool has_parts(std::string_view name, std::string_view pattern) {
  while (!pattern.empty()) {
    const std::string_view part = pattern.substr(0, pattern.find('*'));
    const size_t found = name.find(part);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + part.size());
    pattern.remove_prefix(std::min(part.size() + 1, pattern.size()));
  }
  return true;
}

bool matches_any(const std::vector<std::string>& patterns, std::string_view name) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return has_parts(plain_name(name), plain_name(pattern));
         });
}

bool is_within(std::string_view activity, std::string_view outer) {
  while (outer.ends_with('/')) outer.remove_suffix(1);
  return !activity.empty() && activity.starts_with(outer) &&
         (activity.size() == outer.size() || activity[outer.size()] == '/' || activity[outer.size()] == '$');
}

}  // namespace

bool EventFilter::matches(const traces::EventType& type) const {
  return matches_any(providers, type.provider) && matches_any(names, type.name);
}

bool EventFilter::matches(const traces::Event& event) const {
  return event.time >= from && event.time <= to && (!pid || event.pid == *pid) &&
         (threads.empty() || std::ranges::count(threads, event.thread) > 0) &&
         (activity.empty() || is_within(traces::activity_name(event.activity, event.pid), ascii_lowercase(activity)));
}

bool EventSearch::matches(const traces::EventType& type, const EventFields& fields) const {
  const std::string wanted = ascii_lowercase(text);
  return contains(ascii_lowercase(type.name), wanted) || fields_contain(fields, wanted, spell_real);
}

}  // namespace heaproot
