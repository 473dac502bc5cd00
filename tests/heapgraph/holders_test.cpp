// Who is blamed when the growth lies in a library, a service container or a pool, and what clearing it frees.
#include <gmock/gmock.h>

#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/framework/route.h"
#include "heapgraph/marking.h"
#include "heapgraph/step_labels.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Drawing = std::function<void(GraphSketch&, size_t)>;

/// An item of `add_items`, and its slot in a list.
constexpr Bytes kItemBytes = 24 + 1000 + 8;

GrowthDiff proven_diff(const std::vector<size_t>& counts, const Drawing& draw,
                       std::span<const KnownHolder> rules = {}) {
  const auto load = [&](size_t position) {
    GraphSketch sketch;
    draw(sketch, counts[position]);
    return std::make_shared<const HeapGraph>(sketch.build());
  };
  const AssignedSeries series = assign_owners(counts.size(), load, {}).value();
  const AssignedHeap last = series.last();
  return diff_ownership(series.tree, {.smallest = 1000, .rules = rules, .last = &last, .most_cuts = 10});
}

std::vector<std::string> root_names(const std::vector<GrowthRoot>& roots) {
  std::vector<std::string> names;
  for (const GrowthRoot& root : roots) names.push_back(root.name);
  return names;
}

/// A container of Microsoft's, which only a library's static reaches. Returns its root scope.
NodeId add_container(GraphSketch& heap, const std::vector<NodeId>& singletons) {
  const std::string lookup = "Microsoft.Extensions.DependencyInjection.ServiceLookup.";
  const NodeId provider = heap.add("Microsoft.Extensions.DependencyInjection.ServiceProvider");
  const NodeId listener = heap.add("Lib.Listener");
  heap.add_static("Lib.Listener.s_current", listener);
  heap.refer(listener, "_services", provider);
  const NodeId cache = heap.add_under(heap.add_under(provider, "CallSiteFactory", lookup + "CallSiteFactory"),
                                      "_callSiteCache", "System.Collections.Concurrent.ConcurrentDictionary<K, V>");
  for (const NodeId singleton : singletons) {
    const NodeId node = heap.add_under(cache, "_next", "System.Collections.Concurrent.ConcurrentDictionary<K, V>+Node");
    heap.refer(heap.add_under(node, "_value", lookup + "ConstantCallSite"), "Value", singleton);
  }
  const NodeId scope = heap.add_under(provider, "Root", lookup + "ServiceProviderEngineScope");
  heap.refer(scope, "_disposables", heap.add_list(singletons));
  return scope;
}

NodeId add_memory_cache(GraphSketch& heap, size_t count) {
  const NodeId cache = heap.add("Microsoft.Extensions.Caching.Memory.MemoryCache");
  heap.refer(cache, "_entries", heap.add_list(heap.add_items("App.Invoice", count)));
  return cache;
}

NodeId add_holder(GraphSketch& heap, const std::string& type, const std::string& field, NodeId target) {
  const NodeId holder = heap.add(type);
  heap.refer(holder, field, target);
  return holder;
}

TEST(Holders, ASingletonsRouteStartsAtItAndItsPathAtARoot) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    add_container(heap,
                  {add_holder(heap, "App.History", "_orders", heap.add_list(heap.add_items("App.Order", count)))});
  });
  ASSERT_THAT(root_names(diff.growth), ElementsAre("App.History._orders"));
  const GrowthRoot& root = diff.growth.front();
  EXPECT_THAT(labels_of(route_of(root.path)),
              ElementsAre("singleton App.History", "App.History._orders", "[element]", "App.Order"));
  EXPECT_EQ(label_of(root.path.front()), "static Lib.Listener.s_current");
  EXPECT_EQ(root.root_kind, RootKind::Static);
  EXPECT_THAT(root.cut->fields, ElementsAre("App.History._orders"));
  EXPECT_EQ(root.cut->freed.managed, 110 * kItemBytes + 32 + 24);
}

TEST(Holders, ACacheInAContainerIsNamedByItsOnlyUser) {
  const auto first_root = [](size_t users) {
    return proven_diff({10, 110},
                       [&](GraphSketch& heap, size_t count) {
                         std::vector<NodeId> services = {add_memory_cache(heap, count)};
                         while (services.size() <= users)
                           services.push_back(
                               add_holder(heap, "App.User" + std::to_string(services.size()), "_cache", services[0]));
                         add_container(heap, services);
                       })
        .growth.at(0);
  };
  const GrowthRoot one = first_root(1);
  EXPECT_EQ(one.name, "App.User1._cache");
  EXPECT_EQ(one.shape->code, "memory_cache");
  EXPECT_EQ(one.entries, (Series{10, 110}));
  EXPECT_GE(one.cut->freed.managed, 110 * kItemBytes);
  EXPECT_EQ(first_root(2).name, "singleton Microsoft.Extensions.Caching.Memory.MemoryCache (App.Invoice)");
}

TEST(Holders, ALibrarysFieldsAreOneFindingUnderTheFieldThatOwnsThem) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId session = heap.add("Lib.Session");
    heap.refer(session, "_rows", heap.add_list(heap.add_items("Lib.Row", count)));
    heap.refer(heap.add_under(session, "_log", "Lib.Log"), "_lines",
               heap.add_list(heap.add_items("Lib.Line", count, 500)));
    heap.add_static("App.Program.s_writer", add_holder(heap, "App.Writer", "_session", session));
  });
  ASSERT_THAT(root_names(diff.growth), ElementsAre("App.Writer._session -> Lib.Session._rows"));
  EXPECT_EQ(change_of(diff.growth.front().bytes), change_of(diff.live_bytes));
  EXPECT_THAT(diff.growth.front().cut->fields, ElementsAre("App.Writer._session"));
}

TEST(Holders, WhatDrainsUnderTheSameOwnerDoesNotOffsetGrowth) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId session = heap.add("Lib.Session");
    heap.refer(session, "_rows", heap.add_list(heap.add_items("Lib.Row", count)));
    heap.refer(session, "_unsent", heap.add_list(heap.add_items("Lib.Line", 350 - 3 * count)));
    heap.add_static("App.Program.s_writer", add_holder(heap, "App.Writer", "_session", session));
  });
  ASSERT_THAT(root_names(diff.growth), ElementsAre("App.Writer._session -> Lib.Session._rows"));
  EXPECT_EQ(change_of(diff.growth.front().bytes), 100 * kItemBytes);
  EXPECT_THAT(root_names(diff.shrinkage), ElementsAre(HasSubstr("Lib.Session._unsent")));
}

TEST(Holders, AFieldThatOnlyUsesWhatTheProcessSharesIsNotBlamed) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId sink = add_holder(heap, "Lib.Sink", "_pending", heap.add_list(heap.add_items("Lib.Event", count)));
    heap.add_static("App.Program.s_log", add_holder(heap, "Lib.Logger", "_sink", sink));
    heap.add_static("Lib.Log.s_default",
                    add_holder(heap, "Lib.Wrapper", "_inner", add_holder(heap, "Lib.Logger", "_sink", sink)));
  });
  ASSERT_THAT(root_names(diff.growth), ElementsAre("Lib.Sink._pending"));
  EXPECT_THAT(diff.growth.front().advice(), IsEmpty());
}

TEST(Holders, ATreeThatTwoFieldsReachHasOneOwnerInEveryHeap) {
  const GrowthDiff diff = proven_diff({100, 200, 300}, [](GraphSketch& heap, size_t count) {
    const std::vector<NodeId> links = heap.add_items("Lib.Link", count);
    std::vector<NodeId> children;
    for (size_t index = 1; index < count; ++index)
      children.push_back(add_holder(heap, "Lib.Ref", "_link", links[index]));
    heap.refer(links[0], "_children", heap.add_list(children));
    const NodeId chain = add_holder(heap, "Lib.Chain", "_first", links[0]);
    heap.refer(chain, "_current", links[0]);
    heap.add_static("Lib.Chain.s_shared", chain);
  });
  const Series& bytes = diff.growth.at(0).bytes;
  EXPECT_GE(bytes[1] - bytes[0], 100'000);
  EXPECT_EQ(bytes[2] - bytes[1], bytes[1] - bytes[0]);
}

TEST(Holders, AConnectionThatOnlyRunningCodeReachesHasItsOwner) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId connection =
        add_holder(heap, "Lib.Connection", "_handlers", heap.add_list(heap.add_items("Lib.Handler", count)));
    heap.add_root(RootKind::Stack, RootTier::Precise, "stack",
                  {add_holder(heap, "Lib.Reader", "_connection", connection)});
    heap.add_root(RootKind::Stack, RootTier::Conservative, "stack",
                  {add_holder(heap, "App.Client", "_connection", connection)});
  });
  ASSERT_THAT(root_names(diff.growth), ElementsAre("App.Client._connection -> Lib.Connection._handlers"));
  EXPECT_EQ(diff.growth.front().tier, RootTier::Precise);
}

TEST(Holders, AStaticThatTurnsUpLaterDoesNotTakeOverFromAHandle) {
  const GrowthDiff diff = proven_diff({100, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId journal =
        add_holder(heap, "App.Journal", "_entries", heap.add_list(heap.add_items("App.Entry", count)));
    heap.add_root(RootKind::Handle, RootTier::Precise, "strong handle", {journal});
    if (count > 100) heap.add_static("App.Program.s_lastSeen", journal);
  });
  ASSERT_THAT(root_names(diff.growth), ElementsAre("App.Journal._entries"));
  EXPECT_EQ(diff.growth.front().root_kind, RootKind::Handle);
}

TEST(Holders, ATokenDoesNotOwnItsSource) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId source = heap.add("System.Threading.CancellationTokenSource");
    for (const NodeId state : heap.add_items("App.Job", count))
      heap.refer(heap.add_under(source, "_registrations", "System.Threading.CancellationTokenSource+CallbackNode"),
                 "CallbackState", state);
    heap.add_static("App.Program.s_relay", add_holder(heap, "App.Relay", "_stopping._source", source));
    heap.add_static("Lib.Host.s_current",
                    add_holder(heap, "Lib.Host", "_lifetime", add_holder(heap, "Lib.Lifetime", "_stop", source)));
  });
  EXPECT_THAT(root_names(diff.growth), ElementsAre("Lib.Lifetime._stop (App.Job)"));
}

TEST(Holders, ContainersThatPileUpCountForWhatKeepsThem) {
  const GrowthDiff diff = proven_diff({2, 12}, [](GraphSketch& heap, size_t count) {
    std::vector<NodeId> scopes;
    while (scopes.size() < count) scopes.push_back(add_container(heap, heap.add_items("App.Service", 1, 50'000)));
  });
  ASSERT_THAT(diff.growth, ::testing::SizeIs(1));
  EXPECT_THAT(diff.growth.front().name, HasSubstr("Lib.Listener.s_current"));
}

TEST(Holders, AUsersRuleComesBeforeTheCatalogue) {
  const std::array rules = {KnownHolder{
      .type = "MemoryCache", .holds = "App.Inv*", .shape = {"custom", "invoices", "a", "b", "Ask Billing."}}};
  const GrowthDiff diff = proven_diff(
      {10, 110},
      [](GraphSketch& heap, size_t count) { heap.add_static("App.P.s_cache", add_memory_cache(heap, count)); }, rules);
  EXPECT_EQ(diff.growth.at(0).advice(), "Ask Billing.");
}

TEST(Pools, APoolAnswersForItsBuffersAndNoMore) {
  const GrowthDiff diff = proven_diff({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId pool = heap.add("System.Buffers.SharedArrayPool<System.Object>");
    heap.add_static("System.Buffers.ArrayPool<System.Object>.s_shared", pool);
    const NodeId buffers = heap.add_under(pool, "_arrays", "System.Array[]");
    for (size_t index = 0; index < count; ++index) heap.add_under(buffers, "", "System.Object[]", 500);
    heap.refer(heap.add_under(buffers, "", "System.Object[]"), "",
               add_holder(heap, "App.Ledger", "History", heap.add_list(heap.add_items("App.Posting", count))));
  });
  EXPECT_THAT(root_names(diff.growth), ElementsAre("App.Ledger.History"));
  ASSERT_THAT(diff.look_alikes, ::testing::SizeIs(1));
  EXPECT_EQ(change_of(diff.look_alikes.front().bytes), 100 * 500);
}

TEST(BoundedGrowth, TurnoverNeedsEntriesThatDidNotGrow) {
  const auto diff_of = [](const std::function<Bytes(size_t, size_t)>& size_of) {
    return proven_diff({0, 1}, [&](GraphSketch& heap, size_t round) {
      std::vector<NodeId> entries;
      while (entries.size() < 100) entries.push_back(heap.add("System.String", size_of(round, entries.size())));
      heap.add_static("App.P.s_texts", heap.add_list(entries));
    });
  };
  const GrowthDiff grown =
      diff_of([](size_t round, size_t index) { return (1000 + 300 * index) * (100 + 5 * round) / 100; });
  EXPECT_THAT(root_names(grown.growth), ElementsAre("App.P.s_texts"));
  const GrowthDiff replaced =
      diff_of([](size_t round, size_t index) { return 1000 + 300 * std::max(index, 20 * round); });
  EXPECT_THAT(replaced.growth, IsEmpty());
  EXPECT_EQ(replaced.look_alikes.at(0).shape->code, "turnover");
}

TEST(BoundedGrowth, OnlyAModestArrayInAReadonlyFieldIsAFixedBuffer) {
  const auto diff_of = [](bool readonly, size_t slots) {
    return proven_diff({10, 110}, [&](GraphSketch& heap, size_t count) {
      const NodeId ring = heap.add("Lib.Span[]", 24 + 8 * slots);
      for (const NodeId span : heap.add_items("Lib.Span", count)) heap.refer(ring, "", span);
      heap.add_static("Lib.Exporter.s_buffer", add_holder(heap, "Lib.Ring", "_slots", ring));
      if (readonly) heap.make_readonly("_slots");
    });
  };
  const GrowthDiff fixed = diff_of(true, 2048);
  EXPECT_THAT(fixed.growth, IsEmpty());
  EXPECT_EQ(fixed.look_alikes.at(0).capacity->slots, 2048);
  EXPECT_EQ(fixed.look_alikes.at(0).capacity->bytes_when_full, 24 + 2048 * kItemBytes);
  EXPECT_THAT(diff_of(false, 2048).look_alikes, IsEmpty());
  EXPECT_THAT(diff_of(true, 1'000'000).look_alikes, IsEmpty());
}

TEST(Cuts, EveryFieldThatHoldsTheObjectsIsInTheCutAndNoOther) {
  const GrowthDiff diff = proven_diff({10, 1010}, [](GraphSketch& heap, size_t count) {
    const std::vector<NodeId> items = heap.add_items("App.Item", count);
    const NodeId service = heap.add("App.Service");
    heap.add_static("App.P.s_service", service);
    for (const char* field : {"_a", "_b", "_c"}) heap.refer(service, field, heap.add_list(items));
    heap.add_static("App.P.s_latest", items.back());
  });
  const Cut& cut = diff.growth.at(0).cut.value();
  EXPECT_THAT(cut.fields, ElementsAre("App.Service._a", "App.Service._b", "App.Service._c"));
  EXPECT_EQ(cut.freed.managed, 1009 * 1024 + 3 * (32 + 24 + 8 * 1010));
}

TEST(Cuts, AReferenceToOneEntryCountsIfEntriesPointBack) {
  const GrowthDiff diff = proven_diff({20, 120}, [](GraphSketch& heap, size_t count) {
    const std::vector<NodeId> items = heap.add_items("App.Item", count);
    const NodeId list = heap.add_list(items);
    for (const NodeId item : items) heap.refer(item, "Siblings", list);
    heap.add_static("App.P.s_all", list);
    heap.add_static("App.P.s_view",
                    add_holder(heap, "App.View", "_row", add_holder(heap, "App.Row", "_selected", items[0])));
  });
  EXPECT_THAT(diff.growth.at(0).cut->fields, ElementsAre("App.P.s_all", "App.Row._selected"));
  EXPECT_GE(diff.growth.at(0).cut->freed.managed, 120 * kItemBytes);
}

TEST(Cuts, MarkingManyClearingsAtOnceAgreesWithClearingEachAlone) {
  const auto live_bytes = [](const HeapGraph& graph) {
    const Bitset live = live_nodes(graph);
    Bytes bytes = 0;
    for (NodeId node = 0; node < graph.node_count(); ++node) bytes += live.test(node) ? graph.sizes[node] : 0;
    return bytes;
  };
  Bytes all_freed = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    const auto build = [&] {
      std::mt19937 random(seed);
      HeapGraph graph = random_graph(random, 80);
      std::erase_if(graph.roots, [](const Root& root) { return root.kind == RootKind::Other; });
      return graph;
    };
    const AssignedSeries series =
        assign_owners(2, [&](size_t) { return std::make_shared<const HeapGraph>(build()); }, {}).value();
    if (series.tree.paths.size() < 2) continue;
    std::mt19937 random(seed);
    std::vector<Clearing> clearings(40);
    for (Clearing& clearing : clearings) {
      for (size_t left = 1 + random() % 3; left > 0; --left)
        clearing.push_back(static_cast<OwnerPathId>(1 + random() % (series.tree.paths.size() - 1)));
    }
    const std::vector<Freed> freed = freed_by(series.tree, series.last(), RootTier::Conservative, clearings);
    for (size_t index = 0; index < clearings.size(); ++index) {
      HeapGraph graph = build();
      clear_steps(series.tree, series.last_owner_paths, clearings[index], graph);
      ASSERT_EQ(freed[index].managed, live_bytes(*series.last_graph) - live_bytes(graph)) << "seed " << seed;
      all_freed += freed[index].managed;
    }
  }
  EXPECT_GT(all_freed, 0);
}

}  // namespace
}  // namespace heaproot::testing
