#include <gmock/gmock.h>

#include "analysis/sets/comparison.h"
#include "analysis/sets/set_measures.h"
#include "heapgraph/marking.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;

ObjectSet some_of(const HeapGraph& graph, std::mt19937& random, unsigned one_in) {
  ObjectSet set;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (random() % one_in == 0) set.add(node);
  }
  return set;
}

TEST(ObjectSets, OneObjectRetainsWhatTheDominatorTreeSays) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    const HeapGraph graph = random_graph(random, 40);
    const DominatorTree tree(graph);
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      ObjectSet set;
      set.add(node);
      ASSERT_EQ(retained_together(graph, set, {}).managed, tree.retained_size(node)) << round;
    }
  }
}

TEST(ObjectSets, SeveralRetainWhatNoRootReachesWithoutThem) {
  std::mt19937 random(2);
  for (const Shape shape : kShapes) {
    const HeapGraph graph = shaped_graph(shape, 70'000, random);
    const ObjectSet set = some_of(graph, random, 9);
    Bitset kept(graph.node_count());
    for (const NodeId node : set) kept.set(node);
    mark_from(graph, targets_of_roots(graph, [](const Root&) { return true; }), kept, {});
    const Bitset live = live_nodes(graph);
    Bytes freed = 0;
    for (NodeId node = 0; node < graph.node_count(); ++node)
      freed += live.test(node) && (!kept.test(node) || set.contains(node)) ? graph.sizes[node] : 0;
    EXPECT_EQ(retained_together(graph, set, {3}).managed, freed) << static_cast<int>(shape);
  }
}

TEST(ObjectSets, AnyPageIsThatOfTheSortedSet) {
  std::mt19937 random(3);
  const LoadedHeap heap(shaped_graph(Shape::TreeWithParents, 140'000, random), {});
  const ObjectSet set = some_of(heap.graph, random, 3) & heap.live_objects({});
  std::vector<NodeId> sorted = set.to_vector();
  std::ranges::stable_sort(sorted, std::greater(),
                           [&](NodeId node) { return heap.dominators({}).retained_size(node); });
  const SetRanking ranking(heap, set, {2});
  for (int round = 0; round < 40; ++round) {
    const Page page{round == 0 ? 0 : random() % (sorted.size() + 50), 1 + random() % 3000};
    EXPECT_TRUE(std::ranges::equal(ranking.page(heap, set, page, {}), page.of(sorted))) << page.offset;
  }
}

TEST(Expressions, AndBindsTighterThanOr) {
  const Filter filter = parse_filter(R"(a.b=1 AND prefix(c, 2) like 'x\y' || order != "q\"r")").value();
  ASSERT_EQ(filter.size(), 2);
  EXPECT_THAT(filter[0][0].operand.path, ::testing::ElementsAre("a", "b"));
  EXPECT_EQ(filter[0][1].operand.prefix, 2);
  EXPECT_EQ(filter[0][1].literal, "x\\y");
  EXPECT_EQ(filter[1][0].operand.text, "order");
  EXPECT_EQ(filter[1][0].literal, "q\"r");
}

TEST(Expressions, AMistakeIsPointedAt) {
  for (const auto& [text, message] : {std::pair("", "a field's name"),
                                      {"a", "expected =, !="},
                                      {"a =", "a value"},
                                      {"a = b c", "at 'c'"},
                                      {"a = 'b", "closing quote"},
                                      {"prefix(a = 1", "')'"},
                                      {"a. = 1", "a field's name"}})
    EXPECT_THAT(parse_filter(text).error().message, HasSubstr(message)) << text;
  EXPECT_THAT(parse_filter(std::string(kLongestExpression, 'a') + "=1").error().message, HasSubstr("4,096 bytes"));
}

TEST(Expressions, AGroupsConditionHoldsForItsValueAlone) {
  std::mt19937 random(4);
  const Operand operand = parse_operand("Key").value();
  for (int round = 0; round < 500; ++round) {
    std::string text(random() % 8, ' ');
    for (char& letter : text) letter = std::string_view("\"'\\ \n&|a1")[random() % 9];
    const Comparer comparer(parse_filter(condition_for(operand, Value::of_text(text))).value()[0][0]);
    ASSERT_TRUE(comparer.holds_for(Value::of_text(text)).value()) << text;
    ASSERT_FALSE(comparer.holds_for(Value::of_text(text + "a")).value()) << text;
  }
}

TEST(Expressions, APrefixEndsAtTheFirstSeparatorOrDigit) {
  for (const auto& [text, prefix] : {std::pair("user:12", "user:"),
                                     {"order12", "order"},
                                     {"/api/x/1", "/api/"},
                                     {"a::b", "a::"},
                                     {"plain", "plain"},
                                     {"", ""}})
    EXPECT_EQ(prefix_of(Value::of_text(text), 0).text, prefix);
  EXPECT_EQ(prefix_of(Value::of_text("\u00e9\u00e8x"), 2).text, "\u00e9\u00e8");
}

}  // namespace
}  // namespace heaproot::testing
