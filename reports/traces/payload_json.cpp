#include "reports/traces/payload_json.h"

#include "base/text.h"
#include "reports/render/row_stream.h"
#include "traces/payload.h"

namespace heaproot {
namespace {

constexpr std::string_view kHiddenValue = "[hidden without --show-values]";

struct TokenJson {
  Json operator()(traces::PayloadToken::Mark mark) const {
    return mark == traces::PayloadToken::Mark::OpenArray ? Json::array() : Json::object();
  }
  template <typename Scalar>
  Json operator()(const Scalar& value) const {
    return value;
  }
};

}  // namespace

Json payload_json(const traces::Event& event, bool show_values) {
  const traces::Payload payload = traces::decode_payload(event);
  Json json = Json::object();
  // Only the innermost grows, so the pointers stay good.
  std::vector<Json*> open = {&json};
  for (const traces::PayloadToken& token : payload.tokens) {
    const auto* mark = std::get_if<traces::PayloadToken::Mark>(&token.value);
    if (mark != nullptr && *mark == traces::PayloadToken::Mark::Close) {
      open.pop_back();
      continue;
    }
    Json& value = open.back()->is_array() ? open.back()->emplace_back() : (*open.back())[std::string(token.name)];
    value = std::visit(TokenJson(), token.value);
    if (!show_values && value.is_string() && !value.get_ref<std::string&>().empty() &&
        ascii_lowercase(token.name).ends_with("commandline")) {
      value = kHiddenValue;
    }
    if (mark != nullptr) open.push_back(&value);
  }
  if (!payload.undecoded.empty()) {
    const bool hidden = !show_values && event.type->built_in && event.type->name.starts_with("Process");
    json["undecoded"] = hidden ? std::string(kHiddenValue) : traces::format_hex(payload.undecoded);
  }
  return json;
}

std::string payload_text(const Json& payload) {
  std::string text;
  for (const auto& [name, value] : payload.items()) {
    const auto* plain = value.get_ptr<const std::string*>();
    const bool is_word = plain != nullptr && !plain->empty() && plain->find(' ') == std::string::npos;
    text += (text.empty() ? "" : " ") + name + '=' + (is_word ? *plain : compact_json(value));
  }
  return text;
}

}  // namespace heaproot
