#include "heapgraph/object_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <ranges>

namespace heaproot::testing {
namespace {

static_assert(std::ranges::forward_range<const ObjectSet>);

/// Ascending, with repeats, and dense enough in some rounds for CRoaring to change containers.
std::vector<NodeId> random_sorted_ids(std::mt19937& random) {
  std::vector<NodeId> ids(random() % 2 == 0 ? random() % 300 : 4000 + random() % 8000);
  const NodeId range = random() % 2 == 0 ? 100'000 : 2'000'000;
  for (NodeId& id : ids) id = static_cast<NodeId>(random() % range);
  std::sort(ids.begin(), ids.end());
  return ids;
}

ObjectSet set_and_deduplicate(std::vector<NodeId>& ids) {
  ObjectSet set;
  set.add_sorted(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return set;
}

std::vector<NodeId> iterated(const ObjectSet& set) {
  std::vector<NodeId> ids;
  std::ranges::copy(set, std::back_inserter(ids));
  return ids;
}

TEST(ObjectSet, AgreesWithSortedVectors) {
  std::mt19937 random(11);
  for (int round = 0; round < 30; ++round) {
    std::vector<NodeId> left_ids = random_sorted_ids(random);
    std::vector<NodeId> right_ids = random_sorted_ids(random);
    const ObjectSet left = set_and_deduplicate(left_ids);
    const ObjectSet right = set_and_deduplicate(right_ids);
    ASSERT_EQ(iterated(left), left_ids);
    EXPECT_EQ(left.size(), left_ids.size());
    for (const NodeId id : right_ids) {
      const size_t below = std::lower_bound(left_ids.begin(), left_ids.end(), id) - left_ids.begin();
      ASSERT_EQ(left.rank(id), below);
      ASSERT_EQ(left.contains(id), below < left_ids.size() && left_ids[below] == id);
    }
    std::vector<NodeId> either;
    std::vector<NodeId> both;
    std::vector<NodeId> only_left;
    std::ranges::set_union(left_ids, right_ids, std::back_inserter(either));
    std::ranges::set_intersection(left_ids, right_ids, std::back_inserter(both));
    std::ranges::set_difference(left_ids, right_ids, std::back_inserter(only_left));
    EXPECT_EQ(iterated(left | right), either);
    EXPECT_EQ((left & right).to_vector(), both);
    EXPECT_EQ(iterated(left - right), only_left);

    Bitset marks(2'000'000);
    for (const NodeId id : left_ids) marks.set(id);
    EXPECT_EQ(ObjectSet(marks).to_vector(), left_ids);
  }
}

TEST(ObjectSet, HandlesEmptySetsAndTheEndsOfTheRange) {
  const ObjectSet none;
  ObjectSet ends;
  ends.add(UINT32_MAX);
  ends.add(0);
  EXPECT_EQ(iterated(ends), (std::vector<NodeId>{0, UINT32_MAX}));
  EXPECT_TRUE(ends.contains(UINT32_MAX));
  EXPECT_EQ(ends.rank(0), 0U);
  EXPECT_EQ(ends.rank(UINT32_MAX), 1U);
  EXPECT_TRUE(iterated(none).empty());
  EXPECT_FALSE(none.contains(0));
  EXPECT_TRUE((none | ends) == ends);
  EXPECT_TRUE((ends - none) == ends);
  EXPECT_TRUE((ends & none).empty());

  ObjectSet copy = ends;
  EXPECT_TRUE((ends - copy) == none);
  copy.add(7);
  EXPECT_FALSE(ends.contains(7));
  EXPECT_FALSE(copy == ends);
}

}  // namespace
}  // namespace heaproot::testing
