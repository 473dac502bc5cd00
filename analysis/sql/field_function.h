// What the SQL function field(id, name) gives.
#pragma once

#include "analysis/values/field_walk.h"

namespace heaproot::sql {

class FieldFunction {
 public:
  FieldFunction(const LoadedHeap& heap, std::string statement) : reader_(heap), statement_(std::move(statement)) {}

  /// Nothing for null, and if the object lacks the field, as others in the same statement may not.
  std::optional<PortableValue> read(NodeId node, const std::string& name);
  /// Fails for a name that none of the objects had.
  Status check() const;

 private:
  struct Named {
    FieldWalk walk;
    /// Whether the statement compares it with a number, which an enum's name would never equal.
    bool is_used_as_number = false;
    bool has_dots_in_its_name = false;
  };

  ValueReader reader_;
  std::string statement_;
  std::map<std::string, Named> names_;
};

}  // namespace heaproot::sql
