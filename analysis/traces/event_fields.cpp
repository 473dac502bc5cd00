#include "analysis/traces/event_fields.h"

#include <fmt/format.h>

#include <type_traits>

#include "base/text.h"

namespace heaproot {
namespace {

using Mark = traces::PayloadToken::Mark;

constexpr std::string_view kHiddenValue = "[hidden without --show-values]";

std::string searchable_text(const traces::PayloadToken::Value& value, RealSpelling spell_real) {
  return std::visit(
      [&]<typename Value>(const Value& held) -> std::string {
        if constexpr (std::is_same_v<Value, Mark>) {
          return {};
        } else if constexpr (std::is_same_v<Value, double>) {
          return spell_real(held);
        } else if constexpr (std::is_same_v<Value, std::string>) {
          return ascii_lowercase(held);
        } else {
          return fmt::to_string(held);
        }
      },
      value);
}

/// A struct or an array whose end the search has not reached.
struct SearchedContainer {
  std::string name;
  bool is_array = false;
  size_t members = 0;
  /// A match is not final until the end, since a later member of the same name replaces it.
  std::vector<std::string> matching_members;
};

}  // namespace

EventFields read_event_fields(const traces::Event& event, bool show_values) {
  traces::Payload payload = traces::decode_payload(event);
  for (traces::PayloadToken& token : payload.tokens) {
    auto* text = std::get_if<std::string>(&token.value);
    if (!show_values && text != nullptr && !text->empty() && ascii_lowercase(token.name).ends_with("commandline"))
      *text = kHiddenValue;
  }
  if (!payload.undecoded.empty()) {
    const bool hidden = !show_values && event.type->built_in && event.type->name.starts_with("Process");
    traces::PayloadToken& rest = payload.tokens.emplace_back();
    rest.name = "undecoded";
    rest.value = hidden ? std::string(kHiddenValue) : traces::format_hex(payload.undecoded);
  }
  return std::move(payload.tokens);
}

bool fields_contain(const EventFields& fields, std::string_view lowercase_text, RealSpelling spell_real) {
  std::vector<SearchedContainer> open(1);
  for (const traces::PayloadToken& token : fields) {
    const Mark* mark = std::get_if<Mark>(&token.value);
    if (mark != nullptr && *mark == Mark::Close) {
      SearchedContainer closed = std::move(open.back());
      open.pop_back();
      if (!closed.matching_members.empty()) open.back().matching_members.push_back(std::move(closed.name));
      continue;
    }
    SearchedContainer& parent = open.back();
    std::string name = parent.is_array ? std::to_string(parent.members++) : std::string(token.name);
    if (!parent.is_array) std::erase(parent.matching_members, name);
    if (mark != nullptr) {
      open.push_back({std::move(name), *mark == Mark::OpenArray});
      continue;
    }
    const std::string value = searchable_text(token.value, spell_real);
    if (contains(value, lowercase_text) || ascii_lowercase(name).append("=").append(value) == lowercase_text)
      parent.matching_members.push_back(std::move(name));
  }
  return !open.front().matching_members.empty();
}

}  // namespace heaproot
