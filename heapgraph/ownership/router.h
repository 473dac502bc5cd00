// Decides which owner path a reference leads to, and makes paths as they are needed. It holds the rules by which
// containers' private structure and the links of chains are left out of paths.
#pragma once

#include <unordered_map>

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// How a reference reaches an owner path. Objects that are reached in an earlier way are assigned first.
enum class Access : uint8_t {
  /// It is private structure: the target is assigned along with the object that refers to it.
  Inside,
  Direct,
  /// Along a chain, into the middle of a container, or by a borrowed reference. It gets only what no direct reference
  /// reaches.
  Indirect,
  /// Against the direction in which a chain is known to be held, or out of a pool.
  Backward,
};

struct Route {
  OwnerPathId path = kTopPath;
  Access access = Access::Inside;
  /// The field that continues a chain, or 0.
  StepId chain_step = 0;
  /// It leads from what an element holds to another element, or back to that one, so it is no entry of their container.
  bool is_among_elements = false;
};

class Router {
 public:
  explicit Router(OwnershipTree& tree);

  NameId intern(const TypeInfo& type);

  /// For what `root` holds of type `target`.
  Route route_root(const Root& root, NameId target);

  Route route_singleton(StepRole role, NameId type);

  /// For `link` of a `holder` that is assigned to `from`, as part of a container of family `context`.
  Route route(OwnerPathId from, Family context, NameId holder, const Link& link, NameId target);

  /// Smaller for paths that are shorter and more the application's.
  uint32_t cost(OwnerPathId path) const { return costs_[path]; }

 private:
  Route route_by_kind(OwnerPathId from, Family context, NameId holder, const Link& link, NameId target);
  void note_pool(OwnerPathId from, NameId holder, NameId target, Route& route);
  Route route_in_container(OwnerPathId from, Family context, NameId holder, const Link& link, NameId target);
  Route route_field(OwnerPathId from, NameId holder, const Link& link, NameId target);
  Route route_content(OwnerPathId from, OwnerStep step, const Link& link, Access access);
  Route enter(OwnerPathId from, OwnerPathId path, Access access);
  OwnerPathId start_of_chain(OwnerPathId from, NameId holder, NameId target) const;
  bool continues_own_chain(OwnerPathId from, StepId step, const Link& link, NameId target) const;
  StepId intern(OwnerStep step);
  OwnerPathId child(OwnerPathId parent, StepId step);

  OwnershipTree& tree_;
  std::unordered_map<std::string, NameId> types_;
  std::unordered_map<std::string, NameId> identities_;
  std::unordered_map<std::string, StepId> steps_;
  std::unordered_map<uint64_t, OwnerPathId> children_;
  /// By NameId: the types that declare its reference fields.
  std::vector<std::vector<std::string>> declarers_;
  std::vector<uint32_t> costs_;
  std::vector<uint8_t> depths_;
  std::vector<uint32_t> paths_of_step_;
};

}  // namespace heaproot
