#include "heapgraph/framework/count_rules.h"

#include <algorithm>

#include "base/cursor.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

CountRule resolve(const CountFields& known, const TypeInfo& type) {
  CountRule rule{known.formula};
  for (size_t index = 0; index < known.fields.size() && !known.fields[index].empty(); ++index) {
    const auto field = std::ranges::find(type.value_fields, known.fields[index], &ValueField::path);
    if (field == type.value_fields.end() || field->offset + 4 > type.base_size) return {};
    rule.offsets[index] = field->offset;
  }
  return rule;
}

}  // namespace

uint32_t CountRule::apply(const uint8_t* object) const {
  const auto field = [&](size_t index) { return load<uint32_t>(object + offsets[index]); };
  uint32_t count = field(0);
  if (formula == CountFormula::OneUnlessZero) return std::min(count, 1U);
  if (formula != CountFormula::Plain) count -= field(1);
  if (formula == CountFormula::QueueSegment) count &= 2 * field(2) + 1;
  return count > INT32_MAX ? 0 : count;  // Caught in the middle of an update.
}

CountRule count_rule_for(const TypeInfo& type) {
  std::vector<std::string> lineage = type.base_types;
  lineage.push_back(type.name);
  for (const std::string& name : lineage) {
    const KnownContainer* known = find_container(without_arguments(name));
    if (known != nullptr && known->count.formula != CountFormula::None) return resolve(known->count, type);
  }
  return {};
}

}  // namespace heaproot
