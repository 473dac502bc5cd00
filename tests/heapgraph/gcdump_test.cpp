#include "heapgraph/gcdump/gcdump.h"

#include <gmock/gmock.h>

#include "heapgraph/gcdump/type_spelling.h"
#include "heapgraph/input/open_input.h"
#include "heapgraph/marking.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "tests/support/graph_sketch.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

/// Writes a file as PerfView does, with segments and an InteropInfo, and shares nothing with heaproot's writer.
struct ForeignFile {
  /// Each has a type of its own.
  struct Node {
    std::string type;
    uint32_t size = 0;
    std::vector<uint32_t> children;
    float multiplier = 1;
  };

  std::vector<Node> nodes;
  size_t label_size = 4;
  size_t count_size = 4;
  uint32_t minimum_reader = 8;
  std::string log;
  std::string out;

  void number(uint64_t value, size_t size = 4) {
    for (size_t byte = 0; byte < size; ++byte) out += static_cast<char>(value >> (8 * byte));
  }
  void text(const std::string& value) {
    number(value.size());
    out += value;
  }
  void begin(const std::string& type, uint32_t version, uint32_t minimum) {
    out += "\4\4\1";
    number(version);
    number(minimum);
    text(type);
    out += '\6';
  }

  void graph() {
    begin("Graphs.MemoryGraph", 1, 0);
    number(0, 8);
    number(0);
    number(nodes.size());
    for (const Node& node : nodes) {
      text(node.type);
      number(node.size);
      number(UINT32_MAX);
    }
    number(nodes.size(), count_size);
    std::string records;
    for (size_t index = 0; index < nodes.size(); ++index) {
      number(records.size());
      records += {static_cast<char>(index * 2), static_cast<char>(nodes[index].children.size())};
      for (const uint32_t child : nodes[index].children) records += static_cast<char>((child - index) & 0x7F);
    }
    text(records);
    number(nodes.size(), count_size);
    for (size_t index = 0; index < nodes.size(); ++index)
      number(nodes[index].size == 0 ? 0 : 0x900000 - index * 0x10000, 8);
    out += "\10\1\6";
  }

  std::string bytes() {
    out.clear();
    text("!FastSerialization.1");
    begin("GCHeapDump", minimum_reader + 2, minimum_reader);
    graph();
    out += '\1';
    number(0x3F8000003F800000, 8);
    out += '\1';
    begin("DotNetHeapInfo", 0, 0);
    number(0, 8);
    number(2);
    const size_t segment_type = out.size() + 1;
    begin("GCHeapDumpSegment", 0, 0);
    out += std::string(48, '\0') + "\6\4\2";
    number(segment_type, label_size);
    out += std::string(48, '\0') + "\6\6";
    text(log);
    number(0, 8);
    text("machine");
    text("shop");
    number(4711);
    out += std::string(16, '\0');
    number(nodes.size());
    for (const Node& node : nodes) number(std::bit_cast<uint32_t>(node.multiplier));
    out += '\14';
    number(0);
    begin("InteropInfo", 1, 1);
    number(0);
    out += '\6';
    const size_t region_end = out.size();
    out += '\15';
    text("PerfView");
    out += "\6\6";
    const size_t table = out.size();
    number(1);
    number(region_end, label_size);
    number(table, label_size);
    number(out.size() - label_size, label_size);
    return out;
  }
};

ForeignFile shop() {
  return {{{"[.NET Roots]", 0, {1, 3, 4}},
           {"[static vars]", 0, {2}},
           {"[static var Shop.Program.s_cart]", 0, {5}},
           {"[local vars]", 0, {6}},
           {"[Finalizer Queue]", 0, {7}},
           {"Shop.Cart", 32, {6, 7, 8}},
           {"System.Byte[] (Bytes > 1K)", 2000},
           {"System.Byte[] (NoPtrs,ElemSize=1)", 100},
           {"UNDEFINED"}}};
}

class Gcdump : public ::testing::Test {
 protected:
  Result<Snapshot> read(const std::string& bytes) const {
    HR_TRY(input, open_heap_input(folder.write("in", bytes), {}));
    return read_snapshot(*input);
  }
  std::string written(HeapGraph graph) const {
    EXPECT_TRUE(write_gcdump_file({.graph = std::move(graph)}, folder.path("out"), {}));
    return read_whole(folder.path("out"));
  }

  ScratchFolder folder;
};

/// All that a .gcdump can hold of a graph.
std::vector<std::string> listing(const HeapGraph& graph) {
  std::vector<std::string> lines;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const std::vector<NodeId> targets(graph.references(node).begin(), graph.references(node).end());
    lines.push_back(::testing::PrintToString(
        std::tuple(graph.address_of(node), graph.type_of(node).name, graph.sizes[node], targets)));
  }
  for (const Root& root : graph.roots) {
    for (const NodeId target : root.targets)
      lines.push_back(::testing::PrintToString(std::tuple(root_label(root), root.kind, root.tier, target)));
  }
  std::ranges::sort(lines);
  return lines;
}

TEST_F(Gcdump, RandomGraphsComeBackAsTheyWereWritten) {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    HeapGraph graph = random_graph(random, 400);
    const std::vector<std::string> expected = listing(graph);
    EXPECT_EQ(listing(read(written(std::move(graph))).value().graph), expected);
  }
}

TEST_F(Gcdump, KeepsNamesBeyondAsciiAndTheBytesOfHugeAndFoldedNodes) {
  GraphSketch sketch;
  const NodeId first = sketch.add("Laden.Größe日本𝒳", 24);
  sketch.add_under(first, "_huge", "System.Int64[]", 5 * kGiB);
  sketch.add_static("App.Program.s_first", first);
  HeapGraph graph = sketch.build();
  graph.sampling = Sampling{.kept = 1, .counts = {1, 1000}};
  const Snapshot back = read(written(std::move(graph))).value();
  EXPECT_EQ(back.graph.type_of(0).name, "Laden.Größe日本𝒳");
  EXPECT_EQ(back.totals.object_bytes, 5 * kGiB + 24);
  EXPECT_EQ(live_nodes(back.graph).words()[0], 0b1111);
  EXPECT_EQ(back.warnings.at(0).code, "gcdump_folded");
}

TEST_F(Gcdump, ReadsLabelsAndCountsOfEitherWidth) {
  for (const auto& [label_size, count_size] : {std::pair(4, 4), std::pair(8, 4), std::pair(8, 8)}) {
    ForeignFile file = shop();
    file.label_size = label_size;
    file.count_size = count_size;
    const Snapshot snapshot = read(file.bytes()).value();
    EXPECT_EQ(snapshot.facts.pid, 4711);
    EXPECT_EQ(snapshot.totals.object_bytes, 2132);
    EXPECT_EQ(snapshot.graph.types.size(), 2);
    EXPECT_EQ(snapshot.graph.type_of(snapshot.graph.node_at(0x8B0008)).name, "Shop.Cart");
    std::vector<std::string> roots;
    for (const Root& root : snapshot.graph.roots) roots.push_back(root_label(root));
    EXPECT_THAT(roots, ElementsAre("static Shop.Program.s_cart", "finalization queue", "stack"));
    EXPECT_TRUE(snapshot.warnings.empty());
  }
}

TEST_F(Gcdump, MultipliesASampleUpByType) {
  ForeignFile file = shop();
  file.nodes[6].multiplier = 2.25;
  file.nodes[7].multiplier = 50;
  const Snapshot snapshot = read(file.bytes()).value();
  EXPECT_EQ(snapshot.totals.types[0].count, 52);
  EXPECT_EQ(snapshot.totals.types[0].bytes, 4500 + 5000);
  EXPECT_TRUE(snapshot.graph.sampling->scaled);
  EXPECT_THAT(snapshot.graph.sampling->counts, UnorderedElementsAre(1, 2, 50));
  EXPECT_EQ(snapshot.warnings.at(0).code, "gcdump_sampled");
  EXPECT_FALSE(snapshot.warnings.at(0).partial);
}

TEST_F(Gcdump, IsPartialIfItsCollectorGaveUp) {
  ForeignFile file = shop();
  file.log = "[WARNING]: Exceeded max node count 10000000";
  const Warning warning = read(file.bytes()).value().warnings.at(0);
  EXPECT_EQ(warning.code, "gcdump_capped");
  EXPECT_TRUE(warning.partial);
}

TEST_F(Gcdump, IsPartialIfItsTypesAreUnknown) {
  ForeignFile file = shop();
  EXPECT_TRUE(read(file.bytes()).value().warnings.empty());
  file.nodes[5].type = "UNKNOWN 0x7f3a10";
  file.nodes[6].type = "UNKNOWN 0x7f3b28";
  const Warning warning = read(file.bytes()).value().warnings.at(0);
  EXPECT_EQ(warning.code, "gcdump_unknown_types");
  EXPECT_TRUE(warning.partial);
  EXPECT_TRUE(warning.message.starts_with("67% of the objects")) << warning.message;
}

TEST_F(Gcdump, RefusesNewerVersionsAndReferencesToNothing) {
  ForeignFile file = shop();
  file.nodes[5].children = {40};
  EXPECT_EQ(read(file.bytes()).error().code, ErrorCode::Corrupt);
  file.minimum_reader = 11;
  EXPECT_EQ(read(file.bytes()).error().code, ErrorCode::UnsupportedVersion);
}

TEST_F(Gcdump, CutsAreTruncatedAndFlipsNeverCrash) {
  std::mt19937 random(2);
  for (const std::string& whole : {shop().bytes(), written(random_graph(random, 60))}) {
    for (int round = 0; round < 300; ++round) {
      const Result<Snapshot> cut = read(whole.substr(0, 24 + random() % (whole.size() - 24)));
      ASSERT_FALSE(cut);
      EXPECT_EQ(cut.error().code, ErrorCode::Truncated);
      std::string flipped = whole;
      for (int flip = 0; flip <= round % 3; ++flip) flipped[random() % whole.size()] = static_cast<char>(random());
      if (const Result<Snapshot> snapshot = read(flipped)) live_nodes(snapshot->graph);
    }
  }
}

TEST(GcdumpNames, AreSpeltAsClrMdSpellsThem) {
  const auto name = [](const std::string& type, const std::string& module = "") {
    return gcdump::describe_type({}, {type, 24, module}).name;
  };
  EXPECT_EQ(name("System.Func<A,B<C,D[]>>[] (Bytes > 10K)"), "System.Func<A, B<C, D[]>>[]");
  EXPECT_EQ(name("System.Int32<,>"), "System.Int32[,]");
  EXPECT_EQ(name("[]c__DisplayClass1_0"), "<>c__DisplayClass1_0");
  EXPECT_EQ(name("Entry<A,B>[]", "C:\\x\\System.Private.CoreLib.dll"),
            "System.Collections.Generic.Dictionary<A, B>+Entry[]");
  EXPECT_EQ(name("System.Collections.Generic.HashSet.Entry<A>[]"), "System.Collections.Generic.HashSet<A>+Entry[]");
  EXPECT_EQ(name("Entry<A,B>", "/app/Shop.dll"), "Entry<A, B>");
  EXPECT_EQ(name("[CCW 0x1f00 for type Shop.View]"), "[CCW for Shop.View]");
}

}  // namespace
}  // namespace heaproot::testing
