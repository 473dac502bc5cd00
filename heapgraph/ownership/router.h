// Decides which place a reference leads to, and makes places as they are needed. It holds the rules of folding.
#pragma once

#include <unordered_map>

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

enum class Access : uint8_t {
  /// Plumbing: the target is filed with the object that refers to it.
  Inside,
  Front,
  /// Along a chain, or into the middle of a container. It files only what no front door has.
  Side,
  /// Against the direction in which a chain is known to be held.
  Back,
};

struct Route {
  PlaceId place = kTopPlace;
  Access access = Access::Inside;
  /// The field that continues a chain, or 0.
  StepId chain_step = 0;
};

class Router {
 public:
  explicit Router(OwnershipTree& tree);

  NameId intern(const TypeInfo& type);

  /// For what `root` holds of type `target`.
  Route route_root(const Root& root, NameId target);

  /// For `link` of a `holder` that is filed in `from`, as part of a container of family `context`.
  Route route(PlaceId from, Family context, NameId holder, const Link& link, NameId target);

  /// Smaller for paths that are shorter and more the application's.
  uint32_t cost(PlaceId place) const { return costs_[place]; }

 private:
  Route route_field(PlaceId from, NameId holder, const Link& link, NameId target);
  Route route_payload(PlaceId from, std::string label, const Link& link, Access access);
  Route enter(PlaceId from, PlaceId place, Access door);
  PlaceId start_of_chain(PlaceId from, NameId holder, NameId target) const;
  StepId intern(Step step);
  PlaceId child(PlaceId parent, StepId step);

  OwnershipTree& tree_;
  std::unordered_map<std::string, NameId> types_;
  std::unordered_map<std::string, NameId> identities_;
  std::unordered_map<std::string, StepId> steps_;
  std::unordered_map<uint64_t, PlaceId> children_;
  std::vector<uint32_t> costs_;
  std::vector<uint8_t> depths_;
};

}  // namespace heaproot
