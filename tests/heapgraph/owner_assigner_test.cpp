#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <set>

#include "heapgraph/step_labels.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

/// Enough items for two heaps to be assigned at once. The last few take a route that the others do not.
HeapGraph shop_with_a_late_route(size_t seed) {
  std::mt19937 random(seed);
  GraphSketch heap;
  const std::vector<NodeId> products = heap.add_items("App.Product", 50);
  heap.add_static("App.A.s_products", heap.add_list(products));
  const std::vector<NodeId> orders = heap.add_items("App.Order", 8200 + random() % 100);
  for (const NodeId order : orders) heap.refer(order, "Product", products[random() % products.size()]);
  for (const NodeId order : std::span(orders).last(1 + random() % 9)) heap.add_under(order, "Note", "App.Note");
  heap.add_static("App.B.s_orders", heap.add_list(orders));
  return heap.build();
}

std::set<std::string> paths_of(const OwnershipTree& tree, size_t position) {
  std::set<std::string> lines;
  for (OwnerPathId id = 1; id < tree.paths.size(); ++id) {
    const Measure& measure = tree.paths[id].measures[position];
    lines.insert(fmt::format("{}: {} {} {} {} {}", labels_of(tree.steps_to(id)), measure.bytes, measure.objects,
                             measure.references, measure.direct_objects, measure.entries));
    for (const SharedReferences& shared : tree.paths[id].shared)
      lines.insert(fmt::format("{} -> {}: {}", labels_of(tree.steps_to(id)), labels_of(tree.steps_to(shared.owner)),
                               shared.count[position]));
  }
  return lines;
}

TEST(OwnerAssigner, TwoHeapsAtOnceAreAssignedAsEachIsAlone) {
  for (const unsigned threads : {1U, 2U}) {
    const OwnershipTree both = assign_graphs(2, shop_with_a_late_route, {threads});
    for (unsigned position = 0; position < 2; ++position) {
      const OwnershipTree alone = assign_graphs(
          2, [&](size_t index) { return index == 0 ? shop_with_a_late_route(position) : GraphSketch().build(); });
      EXPECT_EQ(paths_of(both, position), paths_of(alone, 0));
    }
  }
}

}  // namespace
}  // namespace heaproot::testing
