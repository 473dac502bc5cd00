#include "reports/traces/payload_json.h"

#include "reports/render/row_stream.h"

namespace heaproot {
namespace {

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

Json payload_value_json(const traces::PayloadToken::Value& value) { return std::visit(TokenJson(), value); }

Json payload_json(const EventFields& fields) {
  Json json = Json::object();
  // Only the innermost container grows, so the pointers to those around it stay valid.
  std::vector<Json*> open = {&json};
  for (const traces::PayloadToken& token : fields) {
    const auto* mark = std::get_if<traces::PayloadToken::Mark>(&token.value);
    if (mark != nullptr && *mark == traces::PayloadToken::Mark::Close) {
      open.pop_back();
      continue;
    }
    Json& value = open.back()->is_array() ? open.back()->emplace_back() : (*open.back())[std::string(token.name)];
    value = payload_value_json(token.value);
    if (mark != nullptr) open.push_back(&value);
  }
  return json;
}

std::string payload_text(const EventFields& fields) {
  const Json payload = payload_json(fields);
  std::string text;
  for (const auto& [name, value] : payload.items()) {
    const auto* plain = value.get_ptr<const std::string*>();
    const bool is_word = plain != nullptr && !plain->empty() && plain->find(' ') == std::string::npos;
    text += (text.empty() ? "" : " ") + name + '=' + (is_word ? *plain : compact_json(value));
  }
  return text;
}

std::string payload_real_text(double value) { return compact_json(value); }

}  // namespace heaproot
