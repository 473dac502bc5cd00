// Reads how many entries a collection has, from the fields that the catalogue names. The graph holds no values, so
// this is done while the graph is built.
#pragma once

#include <array>

#include "heapgraph/framework/catalogue.h"

namespace heaproot {

struct CountRule {
  CountFormula formula = CountFormula::None;
  /// Of 32-bit fields, from the object's start.
  std::array<uint32_t, 3> offsets{};

  /// `object` is the whole object.
  uint32_t apply(const uint8_t* object) const;
};

CountRule count_rule_for(const TypeInfo& type);

}  // namespace heaproot
