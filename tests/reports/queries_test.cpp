// Answers are compared as their JSON, which has every member.
#include <gmock/gmock.h>

#include <latch>
#include <thread>

#include "analysis/heaps/heap_cache.h"
#include "heapgraph/snapshot/snapshot.h"
#include "reports/queries/address_paths_view.h"
#include "reports/queries/dominators_view.h"
#include "reports/queries/object_view.h"
#include "reports/queries/sql_view.h"
#include "reports/queries/type_paths_view.h"
#include "reports/queries/types_view.h"
#include "reports/triage/triage_report.h"
#include "tests/support/graph_sketch.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

/// Seven statics, each with a list of a type of its own. One more object is in all the lists.
class QueryPages : public ::testing::Test {
 protected:
  static constexpr size_t kLists = 7;

  void SetUp() override {
    GraphSketch sketch;
    const NodeId shared = sketch.add("Shop.Shared");
    sketch.add_under(shared, "_first", "Shop.Part");
    for (size_t list = 0; list < kLists; ++list) {
      const std::string number = std::to_string(list);
      std::vector<NodeId> items = sketch.add_items("Shop.Item" + number, list + 1);
      items.push_back(shared);
      sketch.add_static("Shop.Program.s_list" + number, sketch.add_list(items));
      sketch.add_under(shared, "_part" + number, "Shop.Part");
    }
    const Snapshot snapshot{.graph = sketch.build()};
    shared_address = snapshot.graph.address_of(shared);
    ASSERT_TRUE(write_snapshot_file(snapshot, path, {}));
  }

  struct Listed {
    Json rows;
    size_t total = 0;
  };

  static void expect_pages_to_make_the_whole(size_t total, const std::function<Listed(Page)>& ask) {
    const Json whole = ask({}).rows;
    ASSERT_EQ(whole.size(), total);
    for (const size_t limit : {size_t{1}, size_t{3}, total}) {
      Json joined = Json::array();
      for (size_t offset = 0; offset < total + limit; offset += limit) {
        const Listed page = ask({offset, limit});
        EXPECT_EQ(page.total, total);
        EXPECT_EQ(page.rows.size(), std::min(limit, total - std::min(offset, total)));
        joined.insert(joined.end(), page.rows.begin(), page.rows.end());
      }
      EXPECT_EQ(joined, whole) << "in pages of " << limit;
    }
  }

  ScratchFolder folder;
  const std::string path = folder.path("lists.hrsnap");
  Address shared_address = 0;
  HeapCache cache{kGiB};
  const AnalysisOptions options{.cache = &cache};
};

TEST_F(QueryPages, OfTypes) {
  expect_pages_to_make_the_whole(kLists, [&](Page page) {
    const TypeCounts counts = count_types(path, {.pattern = "Shop.Item*", .page = page}, options).value();
    Bytes bytes = counts.omitted.bytes;
    for (const TypeTotal& type : counts.types) bytes += type.bytes;
    EXPECT_EQ(bytes, counts.matching.bytes);
    return Listed{types_report(counts).result["types"], counts.matching.types};
  });
}

TEST_F(QueryPages, OfDominators) {
  // The shared object stands beside the statics.
  expect_pages_to_make_the_whole(kLists + 1, [&](Page page) {
    const TopDominators answer = find_top_dominators(path, {.smallest = 1, .page = page}, options).value();
    Bytes bytes = answer.rows.front().omitted_bytes;
    for (const uint32_t row : answer.rows.front().children) bytes += answer.groups[answer.rows[row].group].retained;
    EXPECT_EQ(bytes, answer.tree->live_bytes());
    return Listed{dominators_report(answer, {}).result["dominators"], answer.first_level_count};
  });
}

TEST_F(QueryPages, OfPathsToTypes) {
  expect_pages_to_make_the_whole(kLists, [&](Page page) {
    const TypePaths answer = find_type_paths(path, {"Shop.Item*", page}, options).value();
    uint64_t objects = answer.omitted_objects;
    for (const TypePaths::Group& group : answer.groups) objects += group.objects;
    EXPECT_EQ(objects, kLists * (kLists + 1) / 2);
    return Listed{type_paths_report(answer).result["paths"], answer.group_count};
  });
}

TEST_F(QueryPages, OfPathsToAnAddress) {
  expect_pages_to_make_the_whole(kLists, [&](Page page) {
    const AddressPaths answer = find_address_paths(path, {shared_address, page}, options).value();
    return Listed{address_paths_report(answer).result["paths"], answer.root_count};
  });
}

TEST_F(QueryPages, OfAnObjectsNeighbours) {
  expect_pages_to_make_the_whole(kLists + 1, [&](Page page) {
    const ObjectDetails details =
        describe_object(path, {.address = shared_address, .references = page}, options).value();
    return Listed{object_report(details).result["references"], details.references.total};
  });
  expect_pages_to_make_the_whole(kLists, [&](Page page) {
    const ObjectDetails details =
        describe_object(path, {.address = shared_address, .referrers = page}, options).value();
    return Listed{object_report(details).result["referrers"], details.referrers.total};
  });
}

TEST_F(QueryPages, OfSqlRows) {
  expect_pages_to_make_the_whole(kLists, [&](Page page) {
    const SqlAnswer answer = run_sql(path, {.statement = "SELECT name FROM roots", .page = page}, options).value();
    EXPECT_EQ(answer.more_rows, page.end() < kLists);
    return Listed{sql_report(answer).result["rows"], kLists};
  });
}

TEST_F(QueryPages, AnAnswerOutlivesTheCache) {
  const AddressPaths answer = find_address_paths(path, {shared_address}, options).value();
  const Json before = address_paths_report(answer).result;
  cache.clear();
  EXPECT_EQ(answer.heap.use_count(), 1);
  EXPECT_EQ(address_paths_report(answer).result, before);
}

TEST(Queries, SeveralThreadsGetTheAnswersOfOne) {
  const std::string dump = HEAPROOT_FIXTURES "/dumps/shop-before.core.zst";
  HeapCache cache(kGiB);
  const AnalysisOptions options{.cache = &cache};
  const Page page{.limit = 20};
  const Address text = find_type_paths(dump, {"System.String", page}, options).value().groups.at(0).example.value();
  const auto sql = [&](const std::string& statement) {
    return sql_report(run_sql(dump, {.statement = statement, .show_values = true, .page = page}, options).value());
  };
  const std::vector<std::function<Report()>> questions = {
      [&] { return types_report(count_types(dump, {.page = page}, options).value()); },
      [&] { return dominators_report(find_top_dominators(dump, {}, options).value(), {}); },
      [&] { return type_paths_report(find_type_paths(dump, {"*", page}, options).value()); },
      [&] { return address_paths_report(find_address_paths(dump, {text, page}, options).value()); },
      [&] { return object_report(describe_object(dump, {text, true, page, page}, options).value()); },
      [&] { return triage_report(triage(dump, true, options).value(), {}); },
      [&] {
        return sql("SELECT contents(o.id) FROM types t JOIN objects o ON type_id = t.id AND name LIKE '%String'");
      },
      [&] { return sql("SELECT from_id FROM objects a, objects b, refs ON b.dominator = a.id AND to_id = b.id"); }};
  std::vector<Json> expected;
  for (const auto& question : questions) expected.push_back(question().result);

  // Two threads for each question, on a heap of which nothing is loaded or built.
  cache.clear();
  std::latch start(2 * std::ssize(questions));
  std::vector<std::jthread> threads;
  for (size_t index = 0; index < 2 * questions.size(); ++index) {
    threads.emplace_back([&, question = index % questions.size()] {
      start.arrive_and_wait();
      EXPECT_EQ(questions[question]().result, expected[question]) << "question " << question;
      cache.trim();
    });
  }
}

}  // namespace
}  // namespace heaproot::testing
