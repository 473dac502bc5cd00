// Static and thread-static fields that hold objects.
//
// Their values are slots of object[] arrays that the runtime keeps, so this supplies names rather than liveness. The
// exception is `thread_arrays`, which nothing else reaches. A static of a struct type holds a box.
#pragma once

#include <vector>

#include "dumpreader/clr/fields.h"
#include "dumpreader/clr/runtime.h"

namespace heaproot {

struct StaticSlot {
  MethodTable declared_by;
  FieldDesc field;
  Address slot = 0;
  Address value = 0;
  /// Then it is no root: it lives only as long as its type does.
  bool collectible = false;
  /// Of a thread static: the runtime's record of its thread.
  Address thread = 0;
};

struct Statics {
  /// Those that are not null. A thread static has one for each thread.
  std::vector<StaticSlot> slots;
  std::vector<Address> thread_arrays;
};

Statics read_statics(const Runtime& runtime, const MethodTables& types, Fields& fields);

}  // namespace heaproot
