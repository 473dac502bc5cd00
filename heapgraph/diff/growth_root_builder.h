// Puts an anchor into words: its name, path, entries, types and shape.
#pragma once

#include <map>
#include <vector>

#include "heapgraph/diff/blame.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

class GrowthRootBuilder {
 public:
  GrowthRootBuilder(const OwnershipTree& tree, const Blame& blame);

  GrowthRoot build(PlaceId anchor) const;

 private:
  std::string name_of(PlaceId anchor) const;
  std::string with_nearest_application(const GrowthRoot& root, PlaceId anchor) const;
  bool is_turnover(const GrowthRoot& root, PlaceId anchor) const;
  Bytes error_of(const GrowthRoot& root, PlaceId anchor) const;
  Series entries_of(PlaceId place) const;
  PlaceId heaviest_child(PlaceId place) const;
  PlaceId gathering_place(PlaceId anchor) const;
  PlaceId place_of_application_type(PlaceId gathering) const;
  void add_path(GrowthRoot& root, PlaceId gathering) const;
  std::vector<NameId> add_types(GrowthRoot& root, PlaceId anchor) const;
  uint64_t weight(PlaceId place) const;

  const OwnershipTree& tree_;
  const Blame& blame_;
  /// By anchor.
  std::vector<std::vector<PlaceId>> members_;
  /// The places of each field that hold more than a little.
  std::map<std::string_view, std::vector<PlaceId>> sizeable_;
};

}  // namespace heaproot
