// Holds a value against a condition, as the value's own type would: numbers by size, enums by name, dates by time.
#pragma once

#include "analysis/sets/expressions.h"
#include "analysis/values/value.h"

namespace heaproot {

class Comparer {
 public:
  explicit Comparer(const Condition& condition);

  /// Fails if the literal cannot be a value of that type, as a misspelt name of an enum cannot.
  Result<bool> holds_for(const Value& value) const;

 private:
  /// Below 0 if `value` is less than the literal. Nothing if they have no order.
  Result<std::optional<int>> order_of(const Value& value) const;
  Result<std::optional<int>> order_of_enum(const Value& value) const;
  tl::unexpected<Error> is_no(std::string_view kind) const;

  Condition condition_;
  std::string lower_case_;
  std::optional<long double> number_;
  std::optional<double> seconds_;
};

/// The start of the value's text, as `Operand::prefix` says. Null stays null.
Value prefix_of(Value value, size_t characters);

/// A condition that only values equal to this one meet. Empty if there is none, as for one that was cut.
std::string condition_for(const Operand& operand, const Value& value);

}  // namespace heaproot
