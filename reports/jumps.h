// Where one can go from an object, a type, a field and a thread.
#pragma once

#include <unordered_map>

#include "heapgraph/heap_graph.h"
#include "heapgraph/path_step.h"
#include "reports/jump.h"

namespace heaproot {

class ObjectJumps {
 public:
  explicit ObjectJumps(const HeapGraph& graph) : graph_(graph) {}

  /// Those of its type for a folded node, and none for kNoNode.
  Jumps from(NodeId node);
  /// The same, with its type's instances and what it retains.
  Jumps all_from(NodeId node);

 private:
  const HeapGraph& graph_;
  std::unordered_map<TypeId, bool> is_collection_;
};

Jumps type_jumps(const std::string& name);
Jumps address_jumps(Address address);
Jump thread_jump(uint32_t thread);

/// What `--held-by` and `--without` take for the last field of `path`, or else for its root.
std::string holder_pattern(const RetentionPath& path);
/// `type` may be empty. `cut` has the fields to clear, if they are other than the holder.
Jumps holder_jumps(const std::string& holder, const std::string& type, bool has_items,
                   std::vector<std::string> cut = {});

}  // namespace heaproot
