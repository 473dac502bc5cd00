#include "analysis/sets/comparison.h"
#include "tests/fuzz/targets.h"

namespace heaproot::fuzz {
namespace {

/// What parses is held against a value of each kind.
bool run_expressions(ByteView input) {
  static const ValueType kEnum{
      .kind = ValueType::Kind::Enum, .primitive = "Int32", .constants = {{{"Open", 0}, {"Lost", 2}}}};
  const std::string text(as_text(input));
  const std::array values = {
      Value::null(),
      Value::of_count(7),
      Value::of_text(text),
      Value{.kind = Value::Kind::Word, .text = "Lost", .scalar = int64_t{2}, .type = &kEnum},
      Value{.kind = Value::Kind::Word, .text = "00:01:00", .measure = 60, .spelling = Spelling::TimeSpan},
      Value{.kind = Value::Kind::Word, .text = "2024-03-01", .spelling = Spelling::DateOnly},
      Value{.kind = Value::Kind::Object, .object = 8}};
  const Result<Filter> filter = parse_filter(text);
  for (const std::vector<Condition>& conditions : filter.value_or(Filter())) {
    for (const Condition& condition : conditions) {
      for (const Value& value : values)
        Comparer(condition).holds_for(prefix_of(value, condition.operand.prefix.value_or(0)));
      for (const Value& value : values) Comparer(condition).holds_for(value);
    }
  }
  const Result<Operand> operand = parse_operand(text);
  const std::string again = operand ? condition_for(*operand, Value::of_count(1)) : "";
  require(again.empty() || parse_filter(again).has_value(), "a group's condition parses");
  return filter || operand;
}

std::vector<std::string> expression_seeds() {
  return {"Customer.Name like \"A\\u00e9*\" and @size >= 1KB or Age<1.02:03:04.5",
          "Status = 'Open | Lost' && Id != null", "prefix(Key, 3)"};
}

}  // namespace

Target expressions_target() { return {"expressions", run_expressions, expression_seeds}; }

}  // namespace heaproot::fuzz
