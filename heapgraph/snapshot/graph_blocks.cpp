#include "heapgraph/snapshot/graph_blocks.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "heapgraph/snapshot/archive.h"
#include "heapgraph/snapshot/records.h"

namespace heaproot {
namespace {

constexpr uint64_t kNodesPerBlock = 1 << 17;
/// Sums of sizes must not overflow.
constexpr Bytes kLargestNode = Bytes{1} << 48;

enum Column : uint8_t { kTypes, kSizes, kGaps, kDegrees, kTargets, kLabels, kEntries, kNative, kColumnCount };

struct NodeRange {
  NodeId first;
  NodeId end;
};

NodeRange nodes_of_block(size_t block, NodeId node_count) {
  return {static_cast<NodeId>(block * kNodesPerBlock),
          static_cast<NodeId>(std::min<uint64_t>((block + 1) * kNodesPerBlock, node_count))};
}

std::vector<uint8_t> write_nodes(const HeapGraph& graph, NodeRange range) {
  std::array<Writer, kColumnCount> columns;
  Address expected = 0;
  graph.addresses.for_each(range.first, range.end, graph.sizes, [&](NodeId node, Address address) {
    columns[kGaps].number(address - expected);
    expected = address + align_up(graph.sizes[node], graph.addresses.alignment());
  });
  for (NodeId node = range.first; node < range.end; ++node) {
    columns[kTypes].number(graph.node_types[node]);
    columns[kSizes].number(to_zigzag(graph.sizes[node] - graph.type_of(node).base_size));
    columns[kDegrees].number(graph.references(node).size());
    // An array's elements tend to follow each other, and an object's fields to lie near it.
    uint64_t previous = node;
    const bool is_array = graph.type_of(node).is_array;
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      columns[kTargets].number(to_zigzag(graph.targets[edge] - previous));
      columns[kLabels].number(graph.labels[edge]);
      if (is_array) previous = graph.targets[edge];
    }
  }
  NodeId previous = range.first;
  for (auto entry = std::ranges::lower_bound(graph.entry_counts, range.first, {}, &EntryCount::node);
       entry != graph.entry_counts.end() && entry->node < range.end; ++entry) {
    columns[kEntries](entry->node - std::exchange(previous, entry->node), entry->count);
  }
  previous = range.first;
  for (auto holding = std::ranges::lower_bound(graph.native, range.first, {}, &NativeHolding::node);
       holding != graph.native.end() && holding->node < range.end; ++holding) {
    columns[kNative](holding->node - std::exchange(previous, holding->node), holding->blocks, holding->bytes);
  }
  Writer block;
  for (const Writer& column : columns) block.blob(column.bytes);
  return std::move(block.bytes);
}

struct UnpackedNodes {
  AddressMap addresses;
  std::vector<EntryCount> entry_counts;
  std::vector<NativeHolding> native;
  bool valid = false;
};

/// What decoding needs of a type, in one cache line's reach.
struct TypeBrief {
  uint32_t base_size;
  uint32_t links;
  bool is_array;
};

bool read_native_column(Reader column, NodeRange range, std::vector<NativeHolding>& out) {
  for (NativeHolding holding{range.first}; column.ok() && !column.finished();) {
    NodeId distance = 0;
    column(distance, holding.blocks, holding.bytes);
    if (distance >= range.end - holding.node || holding.bytes > kLargestNode) return false;
    holding.node += distance;
    out.push_back(holding);
  }
  return column.finished();
}

[[gnu::flatten]] UnpackedNodes read_nodes(ByteView content, uint32_t version, NodeRange range, EdgeId edge,
                                          EdgeId end_edge, std::span<const TypeBrief> briefs, HeapGraph& graph) {
  Reader block(content);
  Reader types(block.blob());
  Reader sizes(block.blob());
  Reader gaps(block.blob());
  Reader degrees(block.blob());
  Reader targets(block.blob());
  Reader labels(block.blob());
  Reader entries(block.blob());
  const unsigned alignment = graph.addresses.alignment();
  const NodeId node_count = graph.node_count();
  UnpackedNodes out{AddressMap(alignment)};
  Address expected = 0;
  for (NodeId node = range.first; node < range.end; ++node) {
    const uint64_t type = types.number();
    const uint64_t degree = degrees.number();
    if (type >= briefs.size() || degree > end_edge - edge) return out;
    const TypeBrief brief = briefs[type];
    const Bytes size = brief.base_size + from_zigzag(sizes.number());
    if (size > kLargestNode) return out;
    graph.node_types.set(node, static_cast<TypeId>(type));
    graph.first_edge.set(node, edge);
    graph.sizes.set(node, size);
    if (!graph.is_folded(node)) {
      const Address address = expected + gaps.number();
      out.addresses.add(node, address, size);
      expected = address + align_up(size, alignment);
    }
    uint64_t previous = node;
    for (const uint64_t end = edge + degree; edge < end; ++edge) {
      const uint64_t target = previous + from_zigzag(targets.number());
      const uint64_t label = labels.number();
      if (target >= node_count || label >= brief.links) return out;
      graph.targets[edge] = static_cast<NodeId>(target);
      graph.labels.set(edge, static_cast<Label>(label));
      if (brief.is_array) previous = target;
    }
  }
  for (EntryCount entry{range.first}; entries.ok() && !entries.finished();) {
    NodeId distance = 0;
    entries(distance, entry.count);
    if (distance >= range.end - entry.node) return out;
    entry.node += distance;
    out.entry_counts.push_back(entry);
  }
  if (version >= kNativeVersion && !read_native_column(Reader(block.blob()), range, out.native)) return out;
  out.valid = edge == end_edge && block.finished() && types.finished() && sizes.finished() && gaps.finished() &&
              degrees.finished() && targets.finished() && labels.finished() && entries.finished();
  return out;
}

bool is_valid_account(const MemoryAccount& account) {
  const MallocAccount& malloc = account.malloc;
  std::vector<uint64_t> figures = {malloc.used, malloc.free,       malloc.held, malloc.awaiting_finalizers,
                                   malloc.lost, account.assemblies};
  figures.insert(figures.end(), account.parts.begin(), account.parts.end());
  return account.basis <= MemoryBasis::InDump && std::ranges::max(figures) <= kLargestNode;
}

bool is_consistent(const GraphOutline& outline, const HeapGraph& graph, uint64_t edges,
                   std::span<const PackedBlock> node_blocks) {
  if (node_blocks.size() != (outline.nodes + kNodesPerBlock - 1) / kNodesPerBlock ||
      node_blocks.size() != outline.block_edges.size())
    return false;
  // Each node and edge takes some bytes of its block, which bounds what is allocated by the file's size.
  for (size_t block = 0; block < node_blocks.size(); ++block) {
    const NodeRange range = nodes_of_block(block, outline.nodes);
    if (node_blocks[block].unpacked_size < Bytes{3} * (range.end - range.first) + Bytes{2} * outline.block_edges[block])
      return false;
  }
  const auto is_valid_root = [&](const Root& root) {
    return root.kind <= RootKind::Other && root.tier <= RootTier::Conservative &&
           std::ranges::all_of(root.targets, [&](NodeId target) { return target < outline.nodes; }) &&
           (root.methods.empty() || root.methods.rbegin()->first < outline.nodes);
  };
  const auto is_valid_type = [](const TypeInfo& type) {
    return std::ranges::all_of(type.links, [](const Link& link) { return link.kind <= LinkKind::LoaderAllocator; });
  };
  const auto is_valid_sampling = [&](const Sampling& sampling) {
    return sampling.kept <= outline.nodes && sampling.counts.size() == outline.nodes &&
           std::ranges::count(sampling.counts, 0) == 0 &&
           (sampling.edge_weights.empty() || sampling.edge_weights.size() == edges) &&
           (sampling.size_deviations.empty() || sampling.size_deviations.size() == outline.nodes - sampling.kept);
  };
  return outline.nodes + graph.roots.size() < UINT32_MAX - 1 && std::has_single_bit(outline.alignment) &&
         (graph.pointer_size == 4 || graph.pointer_size == 8) && std::ranges::all_of(graph.roots, is_valid_root) &&
         std::ranges::is_sorted(graph.roots, {}, &Root::tier) && std::ranges::all_of(graph.types, is_valid_type) &&
         (!graph.sampling || is_valid_sampling(*graph.sampling)) && (!graph.memory || is_valid_account(*graph.memory));
}

}  // namespace

std::vector<PackedBlock> pack_graph(const HeapGraph& graph, const Work& work) {
  GraphOutline outline{.nodes = graph.node_count(), .alignment = graph.addresses.alignment()};
  outline.block_edges.resize((outline.nodes + kNodesPerBlock - 1) / kNodesPerBlock);
  std::vector<PackedBlock> blocks(1 + outline.block_edges.size());
  work.for_each("Writing the snapshot", outline.block_edges.size(), [&](size_t block, unsigned) {
    const NodeRange range = nodes_of_block(block, outline.nodes);
    outline.block_edges[block] = graph.first_edge[range.end] - graph.first_edge[range.first];
    blocks[1 + block] = PackedBlock::pack(write_nodes(graph, range));
  });
  Writer writer;
  writer(outline, graph.pointer_size, graph.types, graph.roots, graph.sampling, graph.memory);
  blocks.front() = PackedBlock::pack(writer.bytes);
  return blocks;
}

std::vector<TypeInfo> unpack_types(std::span<const PackedBlock> blocks, uint32_t version) {
  std::vector<uint8_t> content;
  if (blocks.empty() || !blocks.front().unpack(content)) return {};
  HeapGraph graph;
  GraphOutline outline;
  Reader reader(content, version);
  reader(outline, graph.pointer_size, graph.types);
  if (!reader.ok()) return {};
  return std::move(graph.types);
}

Result<HeapGraph> unpack_graph(std::span<const PackedBlock> blocks, uint32_t version, const Work& work) {
  std::vector<std::vector<uint8_t>> buffers(work.threads);
  if (blocks.empty() || !blocks.front().unpack(buffers.front())) return damaged_snapshot("its graph is missing");
  HeapGraph graph;
  GraphOutline outline;
  Reader reader(buffers.front(), version);
  reader(outline, graph.pointer_size, graph.types, graph.roots, graph.sampling);
  if (version >= kNativeVersion) reader(graph.memory);
  std::vector<uint64_t> first_edges = {0};
  for (const EdgeId count : outline.block_edges) first_edges.push_back(first_edges.back() + count);
  blocks = blocks.subspan(1);
  if (reader.finished()) HR_CHECK(check_graph_size(outline.nodes, first_edges.back()));
  if (!reader.finished() || !is_consistent(outline, graph, first_edges.back(), blocks))
    return damaged_snapshot("its types and roots make no sense");

  graph.allocate(outline.nodes, static_cast<EdgeId>(first_edges.back()));
  graph.addresses = AddressMap(outline.alignment);
  std::vector<TypeBrief> briefs;
  for (const TypeInfo& type : graph.types)
    briefs.push_back(
        {type.base_size, static_cast<uint32_t>(std::min<size_t>(type.links.size(), UINT16_MAX + 1)), type.is_array});
  std::vector<UnpackedNodes> parts(blocks.size());
  work.for_each("Reading the snapshot", blocks.size(), [&](size_t block, unsigned worker) {
    if (!blocks[block].unpack(buffers[worker])) return;
    parts[block] =
        read_nodes(buffers[worker], version, nodes_of_block(block, outline.nodes),
                   static_cast<EdgeId>(first_edges[block]), static_cast<EdgeId>(first_edges[block + 1]), briefs, graph);
  });
  for (const UnpackedNodes& part : parts) {
    if (!part.valid) return damaged_snapshot("its objects make no sense");
    graph.addresses.append(part.addresses);
    graph.entry_counts.insert(graph.entry_counts.end(), part.entry_counts.begin(), part.entry_counts.end());
    graph.native.insert(graph.native.end(), part.native.begin(), part.native.end());
  }
  graph.first_edge.set(outline.nodes, static_cast<EdgeId>(first_edges.back()));
  return graph;
}

}  // namespace heaproot
