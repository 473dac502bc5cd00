#include "analysis/traces/counters.h"

#include <fmt/format.h>

#include "analysis/traces/event_fields.h"
#include "base/text.h"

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

}  // namespace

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

void CounterReader::on_event(const traces::Event& event) {
  const EventFields all = read_event_fields(event, false);
  const CounterFields fields(all);
  const std::optional<std::string> name = fields.text("Name");
  if (!name) return;
  const auto chosen = choice_.find(event.type->provider);
  if (chosen != choice_.end() && !chosen->second.empty() && !chosen->second.contains(*name)) return;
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
