#include "analysis/sets/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "base/edit_distance.h"
#include "base/text.h"
#include "base/typed_values.h"

namespace heaproot {
namespace {

struct AsNumber {
  long double operator()(PointerValue pointer) const { return static_cast<long double>(pointer.address); }
  long double operator()(auto number) const { return static_cast<long double>(number); }
};

template <typename T>
std::optional<int> order_between(const T& one, const T& other) {
  if (one == other) return 0;
  if (one < other) return -1;
  return one > other ? std::optional(1) : std::nullopt;
}

/// Also "1_000", "0x1f" and "2KB".
std::optional<long double> number_in(std::string text) {
  std::erase(text, '_');
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  if (!text.empty() && end == text.c_str() + text.size()) return number;
  const Result<Bytes> size = parse_size(text);
  return size ? std::optional<long double>(*size) : std::nullopt;
}

/// "5min", or as a TimeSpan is written: "1.02:03:04.5".
std::optional<double> seconds_in(const std::string& text) {
  if (const auto duration = parse_duration(text, std::chrono::seconds(1)))
    return std::chrono::duration<double>(*duration).count();
  const size_t first = text.find(':');
  const size_t second = text.find(':', first + 1);
  if (second == std::string::npos) return std::nullopt;
  const size_t start = text.starts_with('-') ? 1 : 0;
  const size_t dot = text.find('.');
  const size_t hours = dot < first ? dot + 1 : start;
  const std::array parts = {dot < first ? number_in(text.substr(start, dot - start)) : 0,
                            number_in(text.substr(hours, first - hours)),
                            number_in(text.substr(first + 1, second - first - 1)), number_in(text.substr(second + 1))};
  if (std::ranges::count(parts, std::optional<long double>()) > 0) return std::nullopt;
  const auto part = [&](size_t index) { return parts[index].value_or(0); };
  return static_cast<double>((((part(0) * 24 + part(1)) * 60 + part(2)) * 60 + part(3)) * (start == 1 ? -1 : 1));
}

bool is_date(Spelling spelling) {
  return spelling == Spelling::DateTime || spelling == Spelling::DateTimeOffset || spelling == Spelling::DateOnly;
}

}  // namespace

Comparer::Comparer(const Condition& condition)
    : condition_(condition),
      lower_case_(ascii_lowercase(condition.literal)),
      number_(number_in(condition.literal)),
      seconds_(seconds_in(condition.literal)) {}

tl::unexpected<Error> Comparer::is_no(std::string_view kind) const {
  return fail(ErrorCode::Usage,
              fmt::format("--where: {} is {}, and '{}' is none", condition_.operand.text, kind, condition_.literal));
}

Result<std::optional<int>> Comparer::order_of_enum(const Value& value) const {
  const std::vector<EnumConstants::Constant>& named = value.type->constants.named;
  if (named.empty()) return is_no("an enum whose names are not in the dump, so it takes a number");
  uint64_t bits = 0;
  for (size_t start = 0; start <= lower_case_.size();) {
    const size_t end = std::min(lower_case_.find_first_of("|,", start), lower_case_.size());
    std::string name = lower_case_.substr(start, end - start);
    std::erase(name, ' ');
    name.erase(0, name.rfind('.') + 1);
    const auto distance = [&](const EnumConstants::Constant& one) {
      return edit_distance(name, ascii_lowercase(one.name));
    };
    auto constant = std::ranges::find(named, name, [](const auto& one) { return ascii_lowercase(one.name); });
    if (constant == named.end()) {
      return fail(ErrorCode::Usage, fmt::format("--where: {} has no value '{}'; the nearest is {}", value.type->name,
                                                condition_.literal, std::ranges::min(named, {}, distance).name));
    }
    bits |= constant->bits;
    start = end + 1;
  }
  return order_between(std::visit(AsNumber(), value.scalar.value_or(false)),
                       std::visit(AsNumber(), decode_scalar(value.type->primitive, bits).value_or(false)));
}

Result<std::optional<int>> Comparer::order_of(const Value& value) const {
  if (value.is_enum() && !number_) return order_of_enum(value);
  if (value.kind == Value::Kind::Object) {
    if (!lower_case_.starts_with("0x") || !number_)
      return is_no("an object, which is compared with null or an address");
    return order_between(static_cast<long double>(value.object), *number_);
  }
  if (value.spelling == Spelling::TimeSpan) {
    if (!seconds_) return is_no("a TimeSpan, such as 5min or 00:05:00");
    return order_between(value.measure, seconds_);
  }
  if (value.scalar && std::holds_alternative<bool>(*value.scalar)) {
    if (lower_case_ != "true" && lower_case_ != "false") return is_no("true or false");
    return order_between(value.text, lower_case_);
  }
  if (value.measure || (value.scalar && !value.is_character())) {
    if (!number_) return is_no("a number");
    // The text of a float is the shortest that reads back as it, and so is what a user types.
    if (value.measure || std::holds_alternative<double>(value.scalar.value_or(false)))
      return order_between(std::strtold(value.text.c_str(), nullptr), *number_);
    return order_between(std::visit(AsNumber(), value.scalar.value_or(false)), *number_);
  }
  if (value.spelling == Spelling::Guid) return order_between(value.text, lower_case_);
  if (!is_date(value.spelling)) return order_between(value.text, condition_.literal);
  // A day stands for all its times.
  std::string date = condition_.literal;
  std::ranges::replace(date, ' ', 'T');
  if (date.size() < 4 || !number_in(date.substr(0, 4))) return is_no("a date, such as 2024-03-01 or 2024-03-01T14:30");
  return order_between(value.text.substr(0, date.size()), date);
}

Result<bool> Comparer::holds_for(const Value& value) const {
  using enum Comparison;
  const Comparison comparison = condition_.comparison;
  const bool is_null = value.kind == Value::Kind::Null;
  const bool wants_null = !condition_.is_quoted && lower_case_ == "null";
  if (value.kind == Value::Kind::Unreadable) return false;
  if (is_null || wants_null) return comparison == (is_null == wants_null ? Equal : NotEqual);
  if (comparison == Contains) return contains(value.text, condition_.literal);
  if (comparison == StartsWith) return value.text.starts_with(condition_.literal);
  if (comparison == EndsWith) return value.text.ends_with(condition_.literal);
  if (comparison == Like) return matches_glob(lower_case_, ascii_lowercase(value.text));
  HR_TRY(order, order_of(value));
  if (!order) return comparison == NotEqual;
  if (*order == 0) return comparison == Equal || comparison == LessOrEqual || comparison == GreaterOrEqual;
  if (*order < 0) return comparison == NotEqual || comparison == Less || comparison == LessOrEqual;
  return comparison == NotEqual || comparison == Greater || comparison == GreaterOrEqual;
}

Value prefix_of(Value value, size_t characters) {
  if (value.kind == Value::Kind::Null || value.kind == Value::Kind::Unreadable) return value;
  constexpr std::string_view kSeparators = ":/\\|._-#=?&;, ";
  const std::string& text = value.text;
  size_t end = 0;
  if (characters == 0) {
    end = text.find_first_of(std::string(kSeparators) + "0123456789", text.find_first_not_of(kSeparators));
    end = text.find_first_not_of(kSeparators, end);
  }
  for (; characters > 0 && end < text.size(); --characters) {
    for (++end; end < text.size() && (static_cast<uint8_t>(text[end]) & 0xC0) == 0x80;) ++end;
  }
  return Value::of_text(text.substr(0, end));
}

std::string condition_for(const Operand& operand, const Value& value) {
  if (value.kind == Value::Kind::Unreadable || value.cut) return {};
  const bool is_bare = value.kind == Value::Kind::Null || value.kind == Value::Kind::Scalar;
  std::string condition = fmt::format("{} = {}", operand.text,
                                      value.kind == Value::Kind::Object ? format_address(value.object)
                                      : is_bare                         ? value.text
                                                                        : quoted_literal(value.text));
  return condition.size() <= kLongestExpression ? condition : "";
}

}  // namespace heaproot
