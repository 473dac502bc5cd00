// Finds CoreCLR's statics, which it keeps in object[] arrays. A static of a struct type holds a box.
#pragma once

#include "dumpreader/clr/fields.h"
#include "dumpreader/clr/method_table.h"
#include "dumpreader/clr/runtime.h"
#include "dumpreader/clr/statics.h"

namespace heaproot {

/// A slot's `declared_by` is a MethodTable, and its `field` a row of that type's metadata.
Statics read_core_clr_statics(const Runtime& runtime, const MethodTables& types, Fields& fields);

}  // namespace heaproot
