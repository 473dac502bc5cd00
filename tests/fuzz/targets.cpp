#include "tests/fuzz/targets.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/heaps/heap_cache.h"
#include "reports/queries/address_paths_view.h"
#include "reports/queries/diff_view.h"
#include "reports/queries/dominators_view.h"
#include "reports/queries/info_view.h"
#include "reports/queries/items_view.h"
#include "reports/queries/object_view.h"
#include "reports/queries/objects_view.h"
#include "reports/queries/sql_view.h"
#include "reports/queries/type_paths_view.h"
#include "reports/queries/types_view.h"
#include "reports/render/render.h"
#include "reports/threads/threads_report.h"
#include "reports/triage/triage_report.h"
#include "sampler/sampler.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::fuzz {

std::string file_of(ByteView bytes) {
  static const int kFile = ::memfd_create("input", 0);
  require(::ftruncate(kFile, 0) == 0 &&
              (bytes.empty() || ::pwrite(kFile, bytes.data(), bytes.size(), 0) == std::ssize(bytes)),
          "the input is written");
  return fmt::format("/proc/self/fd/{}", kFile);
}

ImageReader reader_of(ByteView bytes) {
  return [bytes](uint64_t offset, ByteBuffer out) {
    if (offset > bytes.size() || out.size() > bytes.size() - offset) return false;
    std::ranges::copy(bytes.subspan(offset, out.size()), out.begin());
    return true;
  };
}

void require(bool holds, const char* invariant) {
  if (holds) return;
  fmt::print(stderr, "not so: {}\n", invariant);
  std::abort();
}

bool draw(const Result<Report>& report) {
  if (!report) return false;
  require(Json::accept(render_json(*report)), "the JSON parses");
  require(render_text(*report, false).find('\033') == std::string::npos, "the text has no escapes");
  render_markdown(*report);
  render_csv(*report);
  if (!report->figures.empty()) render_html(*report);
  return true;
}

bool ask_about_heap(const std::string& path, size_t choice) {
  HeapCache cache(kGiB);
  const AnalysisOptions options{.cache = &cache};
  const ViewOptions view{.top = 3, .figures = choice % 5 == 0};
  const auto heap = load_heap(path, options);
  if (!heap) return false;
  const HeapGraph& graph = (*heap)->graph;
  const Address address =
      graph.node_count() > 0 ? graph.address_of(static_cast<NodeId>(choice % graph.node_count())) : 0;
  const Page page{.limit = view.top};
  const bool has_values = (*heap)->memory() != nullptr;
  switch (choice % 8) {
    case 0:
      return draw(describe_input(path, options).map(info_report)) &&
             draw(count_types(path, {.page = page}, options).map(types_report));
    case 1: {
      const auto answer = find_top_dominators(
          path, {.page = page, .most_children = page.limit, .wants_all_groups = view.figures}, options);
      return answer && draw(dominators_report(*answer, view));
    }
    case 2:
      return draw(find_type_paths(path, {"*", page}, options).map([](const TypePaths& answer) {
        return type_paths_report(answer);
      }));
    case 3:
      draw(describe_object(path, {address, has_values, page, page}, options).map(object_report));
      draw(list_collection(
               path, {.collection = format_address(address), .largest_first = true, .show_values = true, .page = page},
               options)
               .map(items_report));
      draw(list_objects(path, {{.group_by = has_values ? "this" : "holder", .show_values = true}, page}, options)
               .map([&](const ObjectList& list) { return objects_report(list, view); }));
      draw(find_address_paths(path, {address, page}, options).map(address_paths_report));
      return true;
    case 4: {
      const auto answer = diff_heaps({{path, path}, 0, page}, options);
      return answer && draw(diff_report(*answer, view));
    }
    case 5: {
      draw(locate_threads(path, options).map([&](const ThreadsAnswer& threads) {
        return threads_report(threads, view);
      }));
      const Result<TriageAnswer> answer = triage(path, false, options);
      return answer && draw(triage_report(*answer, view));
    }
    case 6:
      return draw(run_sql(path,
                          {"SELECT max(field), max(kind), max(address), max(length) FROM refs, objects ON id = to_id"},
                          options)
                      .map(sql_report));
    default:
      if (!graph.sampling) require(sample_graph(graph, 5, {}).object_count() == graph.node_count(), "a sample adds up");
      return true;
  }
}

Snapshot seed_snapshot(unsigned seed, bool sampled) {
  testing::GraphSketch sketch;
  sketch.add_static("Shop.Program.s_orders", sketch.add_list(sketch.add_items("Shop.Order", 6)));
  const NodeId timer = sketch.add("System.Threading.TimerQueueTimer");
  sketch.add_under(sketch.add_under(timer, "_timerCallback", "System.Action"), "_target", "Shop.Cart");
  sketch.add_root(RootKind::Handle, RootTier::Precise, "strong handle", {timer});
  sketch.add_root(RootKind::Stack, RootTier::Conservative, "stack", {sketch.add("System.Exception")});
  sketch.add("System.String", 30);
  std::mt19937 random(seed);
  HeapGraph graph = seed == 0 ? sketch.build() : testing::random_graph(random, 30);
  graph.memory = MemoryAccount{.parts = {5000, 30, 0, 0, 40'000'000},
                               .malloc = {"glibc", true, 40'000'000},
                               .lost = {{32'000, "libz.so", "", false, 1000, 32'000'000}},
                               .threads = {{"Shop.Poller", 300, 9000}}};
  if (graph.node_count() > 0) graph.native = {{0, 2, 2'000'000}};
  return {
      .facts = {.os = "linux", .arch = "x64", .runtime = RuntimeFacts{.major = 8}},
      .totals = {.types = {{"Shop.Order", 6, 144}}, .objects = graph.node_count()},
      .warnings = {{"truncated", "cut off"}},
      .graph = sampled ? sample_graph(graph, 4, {}) : std::move(graph),
      .threads = {"",
                  {{"Shop.Cart.Add", "Shop.Cart.Add", "Shop", "/src/Cart.cs", 12}, {"System.Threading.Thread.Sleep"}},
                  {{7, {1, 0}}, {8, {0}, false}},
                  {{.address = 64, .owner = 7, .waiters = {{8}}}, {.address = 96, .owner = 8, .waiters = {{7}}}}}};
}

}  // namespace heaproot::fuzz
