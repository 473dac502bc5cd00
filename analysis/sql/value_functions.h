// The SQL functions contents(id) and field(id, name), which are the only way to values.
#pragma once

#include "analysis/heaps/object_values.h"
#include "analysis/sql/connection.h"
#include "analysis/sql/field_function.h"

namespace heaproot::sql {

struct ValueSource {
  const HeapGraph& graph;
  ObjectValues values;
  FieldFunction fields;
};

/// `source` must outlive the connection. With null, statements can be prepared but not run.
Status add_value_functions(const Connection& connection, ValueSource* source);

bool is_value_function(std::string_view name);

}  // namespace heaproot::sql
