#include "analysis/sets/expressions.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>
#include <charconv>

#include "base/text.h"

namespace heaproot {
namespace {

/// A longer sign comes before its start.
constexpr auto kComparisonWords =
    std::to_array<std::pair<std::string_view, Comparison>>({{"==", Comparison::Equal},
                                                            {"!=", Comparison::NotEqual},
                                                            {"<>", Comparison::NotEqual},
                                                            {"<=", Comparison::LessOrEqual},
                                                            {">=", Comparison::GreaterOrEqual},
                                                            {"=", Comparison::Equal},
                                                            {"<", Comparison::Less},
                                                            {">", Comparison::Greater},
                                                            {"contains", Comparison::Contains},
                                                            {"startswith", Comparison::StartsWith},
                                                            {"endswith", Comparison::EndsWith},
                                                            {"like", Comparison::Like}});

bool is_name_letter(char letter) {
  const auto byte = static_cast<uint8_t>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0 || letter == '_' || letter == '@';
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view option, std::string_view text) : option_(option), whole_(text), rest_(text) {}

  Result<Operand> only_operand() {
    HR_TRY(found, operand());
    if (!at_end()) return expected("nothing more");
    return std::move(found);
  }

  Result<Filter> filter() {
    Filter found(1);
    while (true) {
      HR_TRY(next, condition());
      found.back().push_back(std::move(next));
      if (at_end()) return found;
      if (take("||") || take("or")) {
        found.emplace_back();
      } else if (!take("&&") && !take("and")) {
        return expected("'and' or 'or'; put quotes around a value that has spaces");
      }
    }
  }

 private:
  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  /// A word is taken in any case, and only whole.
  bool take(std::string_view token) {
    if (at_end() || ascii_lowercase(rest_.substr(0, token.size())) != token) return false;
    if (is_name_letter(token.back()) && rest_.size() > token.size() && is_name_letter(rest_[token.size()]))
      return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view take_while(bool (*fits)(char)) {
    const auto length = at_end() ? 0 : std::ranges::find_if_not(rest_, fits) - rest_.begin();
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  tl::unexpected<Error> expected(std::string_view what) const {
    return fail(
        ErrorCode::Usage,
        fmt::format("{} '{}': at {}, expected {}", option_, whole_,
                    rest_.empty() ? "its end" : fmt::format("'{}'", rest_), what),
        {{R"(Write it as in these: Status = Shipped; Customer.Name like "A*"; Lines.Count > 3 and @size >= 1KB.)",
          ""}});
  }

  Result<Operand> operand() {
    if (whole_.size() > kLongestExpression)
      return fail(ErrorCode::Usage,
                  fmt::format("{} takes at most {} bytes", option_, format_count(kLongestExpression)));
    at_end();
    const std::string_view start = rest_;
    const bool has_prefix = take("prefix") && take("(");
    if (!has_prefix) rest_ = start;
    Operand found;
    for (bool more = true; more; more = take(".")) {
      if (found.path.emplace_back(take_while(is_name_letter)).empty()) return expected("a field's name");
    }
    if (has_prefix) {
      size_t count = 0;
      const std::string_view digits = take(",") ? take_while(is_name_letter) : "0";
      if (std::from_chars(digits.data(), digits.data() + digits.size(), count).ptr != digits.data() + digits.size() ||
          digits.empty())
        return expected("a number of characters");
      if (!take(")")) return expected("')'");
      found.prefix = count;
    }
    found.text = start.substr(0, start.size() - rest_.size());
    found.text.erase(found.text.find_last_not_of(' ') + 1);
    return found;
  }

  Result<Condition> condition() {
    HR_TRY(left, operand());
    const auto* word = std::ranges::find_if(kComparisonWords, [&](const auto& entry) { return take(entry.first); });
    if (word == kComparisonWords.end()) return expected("=, !=, <, <=, >, >=, contains, startswith, endswith or like");
    if (at_end()) return expected("a value");
    Condition found{std::move(left), word->second};
    found.is_quoted = rest_.front() == '"' || rest_.front() == '\'';
    if (found.is_quoted) {
      HR_TRY(text, quoted());
      found.literal = std::move(text);
    } else {
      found.literal = take_while([](char letter) { return !contains(" \t\r\n&|", {&letter, 1}); });
      if (found.literal.empty()) return expected("a value");
    }
    return found;
  }

  /// Double quotes have the escapes of C# and JSON, and single ones have none.
  Result<std::string> quoted() {
    const char quote = rest_.front();
    size_t end = 1;
    for (; end < rest_.size() && rest_[end] != quote; ++end) end += quote == '"' && rest_[end] == '\\' ? 1 : 0;
    if (end >= rest_.size()) return expected("a closing quote");
    const nlohmann::json text = quote == '"' ? nlohmann::json::parse(rest_.substr(0, end + 1), nullptr, false)
                                             : nlohmann::json(rest_.substr(1, end - 1));
    if (!text.is_string()) return expected("a backslash to be doubled, or the value to be in single quotes");
    rest_.remove_prefix(end + 1);
    return text.get<std::string>();
  }

  std::string_view option_;
  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

Result<Operand> parse_operand(std::string_view text) { return ExpressionParser("--group-by", text).only_operand(); }
Result<Filter> parse_filter(std::string_view text) { return ExpressionParser("--where", text).filter(); }

}  // namespace heaproot
