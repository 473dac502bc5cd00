// Follows a dotted path of fields, such as `Customer.Name.Length`, from one object after another. Objects of one set
// may differ in their fields, so a name is misspelt only if none that was asked has it.
#pragma once

#include <map>

#include "analysis/values/value_text.h"

namespace heaproot {

/// For one thread.
class FieldWalk {
 public:
  explicit FieldWalk(std::vector<std::string> path);

  /// Nothing if a field is missing. A null on the way gives null.
  std::optional<Value> read(ValueReader& reader, Place place, Detail detail = kToCompare);
  /// Without the process's memory, which tells lengths, counts, and the object that a field refers to.
  std::optional<Value> read(const HeapGraph& graph, NodeId node);

  /// Takes over what another thread has seen.
  void merge(const FieldWalk& other);
  /// Fails for a misspelt name, and says which is the nearest.
  Status check() const;
  /// Whether `read` met a field in the graph that only memory could tell.
  bool needs_values() const { return needs_values_; }

 private:
  struct Step {
    std::string name;
    bool was_found = false;
    /// Those that lack it, with the names that they have.
    std::map<std::string, std::vector<std::string>> lacking;
  };

  /// The link that takes the steps from `step` on, and how many it takes. A struct's field takes several.
  std::optional<std::pair<Label, size_t>> link_for(const HeapGraph& graph, TypeId type, size_t step);

  std::vector<Step> steps_;
  std::map<std::pair<TypeId, size_t>, std::optional<std::pair<Label, size_t>>> links_;
  bool needs_values_ = false;
};

}  // namespace heaproot
