// Static and thread-static fields that hold objects.
//
// Their values are slots of objects that the runtime keeps, so this supplies names rather than liveness. The exception
// is `tables`, which nothing else need reach.
#pragma once

#include <string>
#include <vector>

#include "base/units.h"

namespace heaproot {

struct StaticSlot {
  /// Together they tell the runtime that found the slot which field it is.
  Address declared_by = 0;
  uint32_t field = 0;
  Address slot = 0;
  Address value = 0;
  /// Then it is no root: it lives only as long as its type does.
  bool collectible = false;
  /// Of a thread static: the runtime's record of its thread.
  Address thread = 0;
};

struct StaticName {
  /// Its source name.
  std::string type;
  std::string field;
  std::string assembly;
  bool is_readonly = false;
};

struct Statics {
  /// Those that are not null. A thread static has one for each thread.
  std::vector<StaticSlot> slots;
  /// Objects through which the runtime reaches slots.
  std::vector<Address> tables;
  /// Then a slot that lies in no array of references belongs to a type that is still being set up.
  bool slots_are_elements = false;
};

}  // namespace heaproot
