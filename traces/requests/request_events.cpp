#include "traces/requests/request_events.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "traces/encoding.h"
#include "traces/runtime_events.h"

namespace heaproot::traces {
namespace {

using Kind = RequestEvent::Kind;

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  return text.erase(text.find_last_not_of(' ') + 1);
}

/// What the bridge from DiagnosticSource writes: two names, and a list of keys and values.
std::optional<RequestEvent> read_bridged(Cursor& cursor) {
  take_utf16(cursor);
  const std::string name = read_utf16(cursor);
  std::map<std::string, std::string> arguments;
  for (uint16_t count = cursor.u16(); count > 0 && cursor.ok(); --count) {
    const std::string key = read_utf16(cursor);
    arguments[key] = read_utf16(cursor);
  }
  if (name.ends_with(".EndpointMatched"))
    return RequestEvent{Kind::Routed, route_of(arguments["Path"], arguments["Values"])};
  if (name.ends_with(".CommandExecuting") || name.ends_with(".WriteCommandBefore"))
    return RequestEvent{Kind::DatabaseStart, on_one_line(arguments["Text"])};
  if (contains(name, ".Command.Command") || contains(name, ".WriteCommand")) return RequestEvent{Kind::DatabaseStop};
  return std::nullopt;
}

std::string read_url(Cursor& cursor) {
  const std::string scheme = read_utf16(cursor);
  const std::string host = read_utf16(cursor);
  const uint32_t port = cursor.u32();
  return fmt::format("{}://{}:{}{}", scheme, host, port, read_utf16(cursor));
}

std::vector<std::string_view> parts_between(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos;
       text.remove_prefix(std::min(end + separator.size(), text.size()))) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

}  // namespace

std::string route_of(std::string_view path, std::string_view values) {
  constexpr size_t kMostSegments = 32;
  std::vector<std::string_view> segments = parts_between(path.substr(path.starts_with('/') ? 1 : 0), "/");
  if (segments.size() > 1 && segments.back().empty()) segments.pop_back();
  segments.resize(std::min(segments.size(), kMostSegments));
  // For each segment, by the place of their values in it.
  std::vector<std::multimap<size_t, std::string_view>> names(segments.size());
  for (const std::string_view pair : values.size() < 2 ? std::vector<std::string_view>()
                                                       : parts_between(values.substr(1, values.size() - 2), "],[")) {
    const std::string_view name = pair.substr(0, pair.find(", "));
    const std::string_view value = pair.substr(std::min(name.size() + 2, pair.size()));
    // These choose the code to run, and so are a part of the route.
    if (value.empty() || name == "controller" || name == "action" || name == "area" || name == "page") continue;
    if (const size_t start = path.size() - value.size(); contains(value, "/") && path.ends_with(value)) {
      const auto first = std::min<size_t>(std::max<ptrdiff_t>(std::ranges::count(path.substr(0, start), '/') - 1, 0),
                                          segments.size() - 1);
      segments.resize(first + 1);
      names.resize(first + 1);
      names[first] = {{0, name}};
      continue;
    }
    size_t index = 0;
    while (index < segments.size() && (segments[index] != value || !names[index].empty())) ++index;
    // It is a part of a segment, as in "{name}.{extension}", or else a default.
    if (index == segments.size()) {
      const auto is_part = [&](std::string_view segment) {
        const size_t at = segment.find(value);
        const auto is_word_at = [&](size_t place) {
          return place < segment.size() && std::isalpha(static_cast<uint8_t>(segment[place])) != 0;
        };
        return at != std::string_view::npos && (!is_word_at(at - 1) || !is_word_at(at + value.size()));
      };
      index = std::ranges::find_if(segments, is_part) - segments.begin();
    }
    if (index < segments.size()) names[index].emplace(segments[index].find(value), name);
  }
  std::string route;
  for (size_t index = 0; index < segments.size(); ++index) {
    route.append("/").append(names[index].empty() ? ascii_lowercase(segments[index]) : "");
    for (const auto& [place, name] : names[index]) route += fmt::format("{{{}}}", name);
  }
  return route;
}

bool is_request_event(const EventType& type) {
  if (type.provider == kHostingProvider || type.provider == kHttpProvider)
    return type.name == "Request/Start" || type.name == "Request/Stop";
  return (type.provider == kBridgeProvider && type.name == "Event") ||
         (type.provider == kTaskProvider && type.name == "SetActivityId");
}

std::optional<RequestEvent> read_request_event(const Event& event) {
  const EventType& type = *event.type;
  Cursor cursor(event.payload);
  if (type.provider == kTaskProvider) return RequestEvent{.kind = Kind::ThreadSwitch, .activity = cursor.read<Guid>()};
  if (type.provider == kBridgeProvider) return read_bridged(cursor);
  const bool is_outgoing = type.provider == kHttpProvider;
  if (type.opcode == Opcode::Stop) return RequestEvent{is_outgoing ? Kind::HttpStop : Kind::Stop};
  if (is_outgoing) return RequestEvent{Kind::HttpStart, read_url(cursor)};
  const std::string method = read_utf16(cursor);
  return RequestEvent{Kind::Start, method + ' ' + read_utf16(cursor)};
}

}  // namespace heaproot::traces
