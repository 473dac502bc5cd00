#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "heapgraph/framework/containers.h"
#include "heapgraph/framework/count_rules.h"
#include "heapgraph/step_labels.h"

namespace heaproot::testing {
namespace {

TEST(Catalogue, NoContainerHasTwoRows) {
  std::set<std::string_view> names;
  for (const KnownContainer& row : known_containers()) EXPECT_TRUE(names.insert(row.name).second) << row.name;
}

TEST(Catalogue, KnowsContainersTheirPartsAndTheirSubclasses) {
  const auto kind = [](const TypeInfo& type) {
    const ContainerKind found = container_kind_of(type);
    return std::tuple(found.family, found.is_part, found.is_entry);
  };
  const std::string concurrent = "System.Collections.Concurrent.ConcurrentDictionary<A, B>";
  EXPECT_EQ(kind({concurrent}), std::tuple(Family::Dictionary, false, false));
  EXPECT_EQ(kind({concurrent + "+Tables"}), std::tuple(Family::Dictionary, true, false));
  EXPECT_EQ(kind({concurrent + "+Node"}), std::tuple(Family::Dictionary, true, true));
  EXPECT_EQ(kind({.name = concurrent + "+Node[]", .is_array = true}), std::tuple(Family::Dictionary, true, false));
  EXPECT_EQ(kind({.name = "Shop.Index", .base_types = {concurrent}}), std::tuple(Family::Dictionary, false, false));
  EXPECT_EQ(kind({"System.Collections.Frozen.FrozenSet<A>"}), std::tuple(Family::Collection, false, false));
  EXPECT_EQ(kind({"System.Threading.Tasks.Task+ContingentProperties"}), std::tuple(Family::None, false, false));
  EXPECT_EQ(kind({"Shop.Order"}), std::tuple(Family::None, false, false));
}

TEST(Catalogue, KnowsWhichFieldsHoldTheUsersData) {
  const auto label = [](Family family, const Link& link) {
    const auto step = content_step(family, link);
    return step ? label_of(*step) : "private";
  };
  EXPECT_EQ(label(Family::Dictionary, {LinkKind::Element, "key"}), "[key]");
  EXPECT_EQ(label(Family::Dictionary, {LinkKind::Field, "Item.value.Item1"}), "[value].Item1");
  EXPECT_EQ(label(Family::Set, {LinkKind::Element, "Value"}), "[element]");
  EXPECT_EQ(label(Family::Dictionary, {LinkKind::Element, "value.key", "Shop.Pair", "key", true}), "[value].key");
  EXPECT_EQ(label(Family::Dictionary, {LinkKind::Field, "_value._additionalElements"}), "private");
  EXPECT_EQ(label(Family::Dictionary, {LinkKind::Field, "_buckets"}), "private");
}

TEST(Catalogue, CountsADictionaryWithoutItsFreeSlots) {
  const TypeInfo type{.name = "System.Collections.Generic.Dictionary<A, B>",
                      .base_size = 16,
                      .value_fields = {{"_count", "Int32", 8}, {"_freeCount", "Int32", 12}}};
  const std::array<uint8_t, 16> object = {0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 2, 0, 0, 0};
  EXPECT_EQ(count_rule_for(type).apply(object.data()), 7);
}

TEST(Catalogue, KnowsPoolsByTheirFields) {
  EXPECT_EQ(known_pool({"System.Buffers.SharedArrayPool<System.Byte>", "_buckets"})->shape, &shapes::kArrayPool);
  EXPECT_EQ(known_pool({"Microsoft.AspNetCore.PinnedBlockMemoryPool", "_blocks"})->shape, &shapes::kMemoryPool);
  EXPECT_EQ(known_pool({"Shop.ArrayPool", "_buckets"}), nullptr);
}

TEST(Catalogue, AStarStandsForAnyText) {
  for (const char* pattern : {"abcab", "*", "a*", "*ab", "a*b*b", "*c*", "abcab*"})
    EXPECT_TRUE(matches_glob(pattern, "abcab")) << pattern;
  for (const char* pattern : {"", "abc", "b*", "*a", "abca*ab", "*c*c*"})
    EXPECT_FALSE(matches_glob(pattern, "abcab")) << pattern;
}

}  // namespace
}  // namespace heaproot::testing
