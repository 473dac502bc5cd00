// The types that one compilation unit defines, with all that its debug information says of their members.
#pragma once

#include <string>
#include <vector>

#include "base/units.h"

namespace heaproot {

struct UnitMember {
  enum class Kind : uint8_t { Other, Reference, Pointer, Number, Record, Enum };

  std::string name;
  /// 0 for a static one.
  uint32_t offset = 0;
  Kind kind = Kind::Other;
  /// The name of a number's type, a record or an enum.
  std::string type;
};

/// Where a static member lies.
struct StaticPlace {
  /// From the module's start.
  uint64_t symbol = 0;
  /// Whether `offset` counts from what `symbol` points at, rather than from itself.
  bool is_indirect = false;
  uint32_t offset = 0;
};

struct UnitType {
  std::string name;
  /// Empty for a struct. For an enum, the type of its number.
  std::string base;
  bool is_enum = false;
  std::vector<UnitMember> fields;
  std::vector<UnitMember> statics;
  /// In the order of the file.
  std::vector<StaticPlace> static_places;
  std::vector<std::string> methods;
  std::vector<std::pair<std::string, uint64_t>> enumerators;
};

struct NamedSymbol {
  std::string name;
  /// From the module's start.
  uint64_t offset = 0;
};

}  // namespace heaproot
