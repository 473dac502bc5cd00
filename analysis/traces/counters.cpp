#include "analysis/traces/counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "analysis/traces/event_fields.h"
#include "base/text.h"
#include "traces/runtime_events.h"

namespace heaproot {
namespace {

/// The members of the struct `Payload`, which holds a reading. One that is a struct or an array has no value.
class CounterFields {
 public:
  explicit CounterFields(const EventFields& fields) {
    using Mark = traces::PayloadToken::Mark;
    size_t depth = 0;
    bool in_payload = false;
    for (const traces::PayloadToken& token : fields) {
      const Mark* mark = std::get_if<Mark>(&token.value);
      if (mark != nullptr && *mark == Mark::Close) {
        --depth;
        continue;
      }
      if (depth == 0) in_payload = token.name == "Payload" && mark != nullptr && *mark == Mark::OpenStruct;
      if (depth == 1 && in_payload) members_[token.name] = mark == nullptr ? &token.value : nullptr;
      if (mark != nullptr) ++depth;
    }
  }

  bool has(std::string_view name) const { return members_.contains(name); }

  std::optional<traces::PayloadToken::Value> value(std::string_view name) const {
    const traces::PayloadToken::Value* found = find(name);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

  std::optional<std::string> text(std::string_view name) const {
    const auto* found = std::get_if<std::string>(find(name));
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

 private:
  const traces::PayloadToken::Value* find(std::string_view name) const {
    const auto member = members_.find(name);
    return member != members_.end() ? member->second : nullptr;
  }

  std::map<std::string_view, const traces::PayloadToken::Value*> members_;
};

/// Instruments publish their numbers as text.
std::optional<traces::PayloadToken::Value> number_in(std::string_view text) {
  double number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::vector<std::string> chosen_meters(const CounterChoice& choice) {
  std::vector<std::string> meters;
  for (const auto& [provider, names] : choice) {
    const auto is_instrument = [](const std::string& name) { return name.starts_with("dotnet."); };
    if (provider != "System.Runtime" || std::ranges::any_of(names, is_instrument)) meters.push_back(provider);
  }
  return meters;
}

Result<CounterChoice> parse_counter_choice(std::string_view text) {
  CounterChoice choice;
  // The counters of the provider whose bracket is open.
  std::set<std::string>* open = nullptr;
  std::string word;
  for (const char letter : std::string(text) + ',') {
    if (!contains(",[] ", std::string_view(&letter, 1))) {
      word += letter;
      continue;
    }
    if (!word.empty() && open != nullptr) {
      open->insert(word);
    } else if (!word.empty()) {
      std::set<std::string>& counters = choice[word];
      if (letter == '[') open = &counters;
    }
    if (letter == ']') open = nullptr;
    word.clear();
  }
  if (!choice.empty() && open == nullptr) return choice;
  return fail(ErrorCode::Usage, fmt::format("--counters takes Provider or Provider[counter,...], not '{}'", text));
}

std::optional<double> CounterReading::number() const {
  if (!value) return std::nullopt;
  if (const auto* real = std::get_if<double>(&*value)) return *real;
  if (const auto* whole = std::get_if<int64_t>(&*value)) return static_cast<double>(*whole);
  if (const auto* whole = std::get_if<uint64_t>(&*value)) return static_cast<double>(*whole);
  return std::nullopt;
}

bool CounterReader::wants(const traces::EventType& type) {
  return type.provider == traces::kMetricsProvider ? type.name.ends_with("ValuePublished")
                                                   : type.name == "EventCounters";
}

bool CounterReader::is_chosen(const std::string& provider, const std::string& name) const {
  const auto chosen = choice_.find(provider);
  return chosen == choice_.end() || chosen->second.empty() || chosen->second.contains(name);
}

void CounterReader::on_instrument(const traces::Event& event) {
  using enum CounterReading::Kind;
  std::map<std::string_view, std::string> fields;
  for (traces::PayloadToken& token : traces::decode_payload(event).tokens) {
    if (auto* text = std::get_if<std::string>(&token.value)) fields[token.name] = std::move(*text);
  }
  CounterReading reading{.time = event.time,
                         .provider = fields["meterName"],
                         .name = fields["instrumentName"],
                         .unit = fields["unit"],
                         .tags = fields["tags"]};
  // Other tools may share the session, and ask for other meters.
  if (!choice_.contains(reading.provider) || !is_chosen(reading.provider, reading.name)) return;
  const std::string& name = event.type->name;
  if (!name.starts_with("Histogram")) {
    reading.kind = name.starts_with("Counter") ? Sum : Last;
    reading.value = number_in(fields[reading.kind == Sum ? "rate" : name.starts_with("Gauge") ? "lastValue" : "value"]);
    if (reading.value) sink_(std::move(reading));
    return;
  }
  // "0.5=3;0.95=8".
  for (std::string_view rest = fields["quantiles"]; contains(rest, "=");) {
    const std::string_view part = rest.substr(0, rest.find(';'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    const auto quantile = number_in(part.substr(0, part.find('=')));
    if (!quantile) continue;
    CounterReading percentile = reading;
    percentile.kind = Percentile;
    percentile.tags +=
        fmt::format("{}percentile={:g}", reading.tags.empty() ? "" : ",", 100 * std::get<double>(*quantile));
    percentile.value = number_in(part.substr(part.find('=') + 1));
    sink_(std::move(percentile));
  }
}

void CounterReader::on_event(const traces::Event& event) {
  if (event.type->provider == traces::kMetricsProvider) return on_instrument(event);
  const EventFields all = read_event_fields(event, false);
  const CounterFields fields(all);
  const std::optional<std::string> name = fields.text("Name");
  if (!name || !is_chosen(event.type->provider, *name)) return;
  const bool is_sum = fields.has("Increment");
  sink_({.time = event.time,
         .provider = event.type->provider,
         .name = *name,
         .display_name = fields.text("DisplayName").value_or(""),
         .unit = fields.text("DisplayUnits").value_or(""),
         .kind = is_sum ? CounterReading::Kind::Sum : CounterReading::Kind::Mean,
         .value = fields.value(is_sum ? "Increment" : "Mean"),
         .interval_seconds = fields.value("IntervalSec")});
}

}  // namespace heaproot
