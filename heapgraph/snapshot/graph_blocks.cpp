#include "heapgraph/snapshot/graph_blocks.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "heapgraph/snapshot/archive.h"
#include "heapgraph/snapshot/records.h"

namespace heaproot {
namespace {

/// Sums of sizes must not overflow.
constexpr Bytes kLargestNode = Bytes{1} << 48;

enum Column : uint8_t { kTypes, kSizes, kGaps, kDegrees, kTargets, kLabels, kEntries, kNative, kColumnCount };

using NodeRange = NodeBlocks::Range;
using TypeBrief = GraphUnpacker::TypeBrief;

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

[[gnu::flatten]] std::optional<GraphUnpacker::Part> read_nodes(ByteView content, uint32_t version, NodeRange range,
                                                               EdgeId edge, EdgeId end_edge,
                                                               std::span<const TypeBrief> briefs, HeapGraph& graph) {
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
  GraphUnpacker::Part out{AddressMap(alignment)};
  Address expected = 0;
  for (NodeId node = range.first; node < range.end; ++node) {
    const uint64_t type = types.number();
    const uint64_t degree = degrees.number();
    if (type >= briefs.size() || degree > end_edge - edge) return std::nullopt;
    const TypeBrief brief = briefs[type];
    const Bytes size = brief.base_size + from_zigzag(sizes.number());
    if (size > kLargestNode) return std::nullopt;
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
      if (target >= node_count || label >= brief.links) return std::nullopt;
      graph.targets[edge] = static_cast<NodeId>(target);
      graph.labels.set(edge, static_cast<Label>(label));
      if (brief.is_array) previous = target;
    }
  }
  for (EntryCount entry{range.first}; entries.ok() && !entries.finished();) {
    NodeId distance = 0;
    entries(distance, entry.count);
    if (distance >= range.end - entry.node) return std::nullopt;
    entry.node += distance;
    out.entry_counts.push_back(entry);
  }
  if (version >= kNativeVersion && !read_native_column(Reader(block.blob()), range, out.native)) return std::nullopt;
  const bool is_whole = edge == end_edge && block.finished() && types.finished() && sizes.finished() &&
                        gaps.finished() && degrees.finished() && targets.finished() && labels.finished() &&
                        entries.finished();
  return is_whole ? std::optional(std::move(out)) : std::nullopt;
}

bool is_valid_account(const MemoryAccount& account) {
  const MallocAccount& malloc = account.malloc;
  std::vector<uint64_t> figures = {malloc.used, malloc.free,       malloc.held, malloc.awaiting_finalizers,
                                   malloc.lost, account.assemblies};
  figures.insert(figures.end(), account.parts.begin(), account.parts.end());
  return account.basis <= MemoryBasis::InDump && std::ranges::max(figures) <= kLargestNode;
}

bool is_consistent(const GraphOutline& outline, const HeapGraph& graph, uint64_t edges,
                   std::span<const Bytes> block_sizes) {
  const NodeBlocks blocks(outline.nodes, block_sizes.size());
  if (blocks.count() != block_sizes.size() || block_sizes.size() != outline.block_edges.size()) return false;
  // Each node and edge takes some bytes of its block, which bounds what is allocated by the file's size.
  for (size_t block = 0; block < block_sizes.size(); ++block) {
    const NodeRange range = blocks[block];
    if (block_sizes[block] < Bytes{3} * (range.end - range.first) + Bytes{2} * outline.block_edges[block]) return false;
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

NodeBlocks::NodeBlocks(NodeId nodes, size_t count)
    // Threads that read neighbouring blocks must share no block of EdgeStarts.
    : nodes_(nodes),
      size_(std::bit_ceil(EdgeStarts::next_block(count == 0 ? 1 : (size_t{nodes} + count - 1) / count))) {}

std::vector<PackedBlock> pack_graph(const HeapGraph& graph, const Work& work, NodeId nodes_per_block) {
  const NodeBlocks ranges = NodeBlocks::of_size(graph.node_count(), nodes_per_block);
  GraphOutline outline{.nodes = graph.node_count(), .alignment = graph.addresses.alignment()};
  outline.block_edges.resize(ranges.count());
  std::vector<PackedBlock> blocks(1 + outline.block_edges.size());
  work.for_each("Writing the snapshot", outline.block_edges.size(), [&](size_t block, unsigned) {
    const NodeRange range = ranges[block];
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

Result<GraphUnpacker> GraphUnpacker::open(ByteView outline_block, std::span<const Bytes> block_sizes, uint32_t version,
                                          PageUse use, HeapGraph& graph) {
  GraphOutline outline;
  Reader reader(outline_block, version);
  reader(outline, graph.pointer_size, graph.types, graph.roots, graph.sampling);
  if (version >= kNativeVersion) reader(graph.memory);
  GraphUnpacker unpacker;
  std::vector<uint64_t>& first_edges = unpacker.first_edges_;
  for (const EdgeId count : outline.block_edges) first_edges.push_back(first_edges.back() + count);
  if (reader.finished()) HR_CHECK(check_graph_size(outline.nodes, first_edges.back()));
  if (!reader.finished() || !is_consistent(outline, graph, first_edges.back(), block_sizes))
    return damaged_snapshot("its types and roots make no sense");

  graph.allocate(outline.nodes, static_cast<EdgeId>(first_edges.back()), use);
  graph.addresses = AddressMap(outline.alignment);
  unpacker.version_ = version;
  unpacker.blocks_ = NodeBlocks(outline.nodes, block_sizes.size());
  unpacker.parts_.resize(block_sizes.size());
  for (const TypeInfo& type : graph.types)
    unpacker.briefs_.push_back(
        {type.base_size, static_cast<uint32_t>(std::min<size_t>(type.links.size(), UINT16_MAX + 1)), type.is_array});
  return unpacker;
}

bool GraphUnpacker::read(size_t block, ByteView content, HeapGraph& graph) {
  parts_[block] = read_nodes(content, version_, blocks_[block], static_cast<EdgeId>(first_edges_[block]),
                             static_cast<EdgeId>(first_edges_[block + 1]), briefs_, graph);
  return has_read(block);
}

void GraphUnpacker::finish(HeapGraph& graph) const {
  graph.addresses = AddressMap(graph.addresses.alignment());
  graph.entry_counts.clear();
  graph.native.clear();
  for (size_t block = 0; block < parts_.size(); ++block) {
    const std::optional<Part>& part = parts_[block];
    if (!part) continue;
    graph.first_edge.set(blocks_[block].end, static_cast<EdgeId>(first_edges_[block + 1]));
    graph.addresses.append(part->addresses);
    graph.entry_counts.insert(graph.entry_counts.end(), part->entry_counts.begin(), part->entry_counts.end());
    graph.native.insert(graph.native.end(), part->native.begin(), part->native.end());
  }
}

Result<HeapGraph> unpack_graph(std::span<const PackedBlock> blocks, uint32_t version, const Work& work) {
  std::vector<std::vector<uint8_t>> buffers(work.threads);
  if (blocks.empty() || !blocks.front().unpack(buffers.front())) return damaged_snapshot("its graph is missing");
  blocks = blocks.subspan(1);
  std::vector<Bytes> sizes;
  for (const PackedBlock& block : blocks) sizes.push_back(block.unpacked_size);
  HeapGraph graph;
  HR_TRY(unpacker, GraphUnpacker::open(buffers.front(), sizes, version, PageUse::InOrder, graph));
  std::atomic<bool> is_whole = true;
  work.for_each("Reading the snapshot", blocks.size(), [&](size_t block, unsigned worker) {
    if (!blocks[block].unpack(buffers[worker]) || !unpacker.read(block, buffers[worker], graph)) is_whole = false;
  });
  if (!is_whole) return damaged_snapshot("its objects make no sense");
  unpacker.finish(graph);
  return graph;
}

}  // namespace heaproot
