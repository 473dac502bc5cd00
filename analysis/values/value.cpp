#include "analysis/values/value.h"

#include <nlohmann/json.hpp>

namespace heaproot {

std::string quoted_literal(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string literal_of(const Value& value) {
  if (value.kind == Value::Kind::Unreadable) return "(unreadable)";
  if (value.kind != Value::Kind::Text && !value.is_character()) return value.text + (value.cut ? "..." : "");
  std::string quoted = quoted_literal(value.text);
  if (value.is_character()) quoted.front() = quoted.back() = '\'';
  return quoted + (value.cut ? "..." : "");
}

std::optional<PortableValue> portable(const Value& value) {
  if (value.kind == Value::Kind::Unreadable || value.kind == Value::Kind::Null) return std::nullopt;
  if (value.kind == Value::Kind::Scalar && value.scalar) return portable(*value.scalar);
  return value.text + (value.cut ? "..." : "");
}

}  // namespace heaproot
