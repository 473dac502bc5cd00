// What `--where` and `--group-by` take. docs/looking-inside.md has the grammar.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace heaproot {

inline constexpr size_t kLongestExpression = 4096;

/// `Customer.Name`, `@size` or `prefix(Key, 3)`.
struct Operand {
  /// As it was written.
  std::string text;
  /// Never empty.
  std::vector<std::string> path;
  /// How many characters of it count. 0 for those up to its first separator or digit.
  std::optional<size_t> prefix;
};

enum class Comparison : uint8_t {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Contains,
  StartsWith,
  EndsWith,
  Like
};

struct Condition {
  Operand operand;
  Comparison comparison = Comparison::Equal;
  /// Without quotes or escapes.
  std::string literal;
  bool is_quoted = false;
};

/// It holds if all the conditions of any one of its lists do.
using Filter = std::vector<std::vector<Condition>>;

Result<Operand> parse_operand(std::string_view text);
Result<Filter> parse_filter(std::string_view text);

}  // namespace heaproot
