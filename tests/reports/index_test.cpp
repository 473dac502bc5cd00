#include <gtest/gtest.h>

#include "analysis/heaps/index_lookup.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/index/index_writer.h"
#include "reports/queries/address_paths_view.h"
#include "reports/queries/dominators_view.h"
#include "reports/queries/object_view.h"
#include "reports/queries/type_paths_view.h"
#include "reports/queries/types_view.h"
#include "sampler/sampler.h"
#include "tests/support/graph_sketch.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

template <typename Answer, typename View>
Json json_of(const Result<Answer>& answer, View view) {
  return answer ? view(*answer).result : Json(code_name(answer.error().code));
}

/// To every question that an index has ready.
Json answers(const std::string& path, const HeapGraph& graph, unsigned seed) {
  std::mt19937 random(seed);
  const AnalysisOptions options{.input = {.work = {2}}};
  const auto page = [&] { return Page{random() % 3, 1 + random() % 20}; };
  Json all = Json::array({json_of(count_types(path, {}, options), types_report)});
  for (const uint32_t depth : {1U, 3U, kIndexedDepth, kIndexedDepth + 1}) {
    all.push_back(json_of(find_top_dominators(path, {depth, 0, page()}, options),
                          [](const auto& answer) { return dominators_report(answer, {}); }));
  }
  all.push_back(json_of(find_type_paths(path, {"App.*", page()}, options),
                        [](const auto& answer) { return type_paths_report(answer); }));
  for (int round = 0; round < 8; ++round) {
    const auto node = static_cast<NodeId>(round == 0 ? graph.node_count() - 1 : random() % graph.node_count());
    const Address address = graph.address_of(node) + (round % 2 == 0 ? graph.sizes[node] + 7 : 0);
    all.push_back(json_of(describe_object(path, {address, false, page(), page()}, options), object_report));
    all.push_back(json_of(find_address_paths(path, {address, page()}, options), address_paths_report));
  }
  return all;
}

TEST(Index, AnswersAsItsSnapshotDoes) {
  const ScratchFolder folder;
  std::mt19937 random(1);
  for (unsigned round = 0; round < 28; ++round) {
    Snapshot snapshot{.graph =
                          round % 4 == 0 ? shaped_graph(kShapes[round / 4], 400, random) : random_graph(random, 500)};
    snapshot.graph.memory = MemoryAccount{.malloc = {"glibc", true}};
    snapshot.graph.native = {{0, 2, round % 2 * 2'000'000 + 1}};
    if (round % 5 == 0) snapshot.graph = sample_graph(snapshot.graph, 70, {});
    write_snapshot_file(snapshot, folder.path("snapshot"), {}).value();
    write_index_file(snapshot, folder.path("index"), {2}, 64).value();
    ASSERT_NE(open_index_lookup(folder.path("index"), {}).value(), nullptr);
    ASSERT_EQ(answers(folder.path("index"), snapshot.graph, round),
              answers(folder.path("snapshot"), snapshot.graph, round))
        << "round " << round;
  }
}

TEST(Index, OfAnotherVersionOpensThroughItsSnapshot) {
  const ScratchFolder folder;
  std::mt19937 random(2);
  const Snapshot snapshot{.graph = shaped_graph(Shape::InterleavedShop, 300, random)};
  write_snapshot_file(snapshot, folder.path("snapshot"), {}).value();
  for (const uint32_t version : {kIndexVersion - 1, kIndexVersion + 1}) {
    const std::string bytes = std::string(kIndexSignature)
                                  .append(as_text(pack_snapshot(snapshot, {}, 64)))
                                  .append(as_text(join_blocks(version, {})));
    ASSERT_TRUE(replace_file(folder.path("index"), as_bytes(bytes), kOwnerOnly));
    EXPECT_EQ(answers(folder.path("index"), snapshot.graph, 1), answers(folder.path("snapshot"), snapshot.graph, 1));
  }
}

TEST(Index, DamageGivesAnErrorOrLeavesTheAnswerAsItWas) {
  const ScratchFolder folder;
  std::mt19937 random(3);
  const Snapshot snapshot{.graph = shaped_graph(Shape::InterleavedShop, 300, random)};
  const std::string path = folder.path("index");
  write_index_file(snapshot, path, {}, 64).value();
  const std::string whole = read_whole(path);
  const Json expected = answers(path, snapshot.graph, 1);
  size_t errors = 0;
  for (int round = 0; round < 30; ++round) {
    std::string bytes = whole;
    const size_t place = 24 + random() % (bytes.size() - 24);
    bytes[place] ^= 0x10;
    if (round % 5 == 0) bytes.resize(place);
    ASSERT_TRUE(replace_file(path, as_bytes(bytes), kOwnerOnly));
    const Json found = answers(path, snapshot.graph, 1);
    for (size_t index = 0; index < found.size(); ++index) {
      if (found[index] == expected[index]) continue;
      ASSERT_TRUE(found[index] == "corrupt" || found[index] == "truncated") << found[index];
      ++errors;
    }
  }
  EXPECT_GT(errors, 30);
}

}  // namespace
}  // namespace heaproot::testing
