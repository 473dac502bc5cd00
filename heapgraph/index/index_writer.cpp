#include "heapgraph/index/index_writer.h"

#include "dumpreader/sources/input_file.h"
#include "heapgraph/dominators/live_types.h"
#include "heapgraph/marking.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/root_paths.h"
#include "heapgraph/snapshot/archive.h"
#include "heapgraph/snapshot/graph_blocks.h"

namespace heaproot {
namespace {

template <typename Record>
PackedBlock pack_record(const Record& record) {
  Writer writer;
  writer(record);
  return PackedBlock::pack(writer.bytes);
}

IndexSummary summarise(const HeapGraph& graph, const DominatorTree& tree, const NodeBlocks& ranges) {
  IndexSummary summary{.live_objects = tree.live_objects(), .counts = count_objects(graph)};
  for (NodeId node = graph.node_count(); node <= tree.top(); ++node)
    summary.retained_by_roots.push_back(tree.retained_size(node));
  for (const NodeId node : tree.retained_native().nodes()) {
    summary.native_nodes.push_back(node);
    summary.native_bytes.push_back(tree.retained_native()[node]);
  }
  for (size_t block = 0; block < ranges.count() && !graph.is_folded(ranges[block].first); ++block)
    summary.first_addresses.push_back(graph.address_of(ranges[block].first));
  return summary;
}

/// For each node, 0 if it is garbage. Otherwise its distance to its dominator, and what it retains besides itself.
PackedBlock pack_dominators(const HeapGraph& graph, const DominatorTree& tree, NodeBlocks::Range range) {
  Writer writer;
  for (NodeId node = range.first; node < range.end; ++node) {
    writer.number(tree.is_live(node) ? to_zigzag(uint64_t{tree.parent(node)} - node) : 0);
    if (tree.is_live(node)) writer.number(tree.retained_size(node) - graph.sizes[node]);
  }
  return PackedBlock::pack(writer.bytes);
}

/// For each node, their number, and the distance of each from the one before. Garbage comes first.
PackedBlock pack_referrers(const GroupIndex& referrers, const Bitset& live, NodeBlocks::Range range) {
  Writer writer;
  for (NodeId node = range.first; node < range.end; ++node) {
    writer.number(referrers[node].size());
    uint64_t previous = node;
    for (const bool of_live : {false, true}) {
      for (const NodeId referrer : referrers[node]) {
        if (live.test(referrer) == of_live) writer.number(to_zigzag(referrer - std::exchange(previous, referrer)));
      }
    }
  }
  return PackedBlock::pack(writer.bytes);
}

PackedBlock pack_owners(const HeapGraph& graph) {
  OwnershipBuilder builder(1, {});
  builder.add(0, graph);
  return pack_record(builder.finish());
}

}  // namespace

std::vector<PackedBlock> pack_index(const HeapGraph& graph, const Work& work, NodeId nodes_per_block) {
  constexpr std::string_view kStage = "Writing the index";
  const NodeBlocks ranges = NodeBlocks::of_size(graph.node_count(), nodes_per_block);
  std::vector<PackedBlock> blocks(kFixedIndexBlocks + 2 * ranges.count());
  auto owners = work.meanwhile([&] { return pack_owners(graph); });
  {
    const DominatorTree tree(graph, work);
    blocks[kSummaryBlock] = pack_record(summarise(graph, tree, ranges));
    blocks[kGroupsBlock] = pack_record(group_dominators(graph, tree, kIndexedDepth, work));
    std::vector<IndexedType> types;
    for (TypeTotal& total : live_type_totals(graph, tree, work)) types.push_back({std::move(total)});
    blocks[kTypesBlock] = pack_record(types);
    work.for_each(kStage, ranges.count(), [&](size_t block, unsigned) {
      blocks[kFixedIndexBlocks + 2 * block] = pack_dominators(graph, tree, ranges[block]);
    });
  }
  blocks[kOwnersBlock] = owners.get();
  const Bitset live = live_nodes(graph, work);
  const GroupIndex referrers = index_referrers(graph);
  work.for_each(kStage, ranges.count(), [&](size_t block, unsigned) {
    blocks[kFixedIndexBlocks + 2 * block + 1] = pack_referrers(referrers, live, ranges[block]);
  });
  return blocks;
}

Result<Bytes> write_index_file(const Snapshot& snapshot, const std::string& path, const Work& work,
                               NodeId nodes_per_block) {
  HR_TRY(file, OutputFile::create(path, kOwnerOnly));
  Bytes size = 0;
  const auto append = [&](ByteView bytes) {
    size += bytes.size();
    return file.append(bytes);
  };
  HR_CHECK(append(as_bytes(kIndexSignature)));
  HR_CHECK(append(pack_snapshot(snapshot, work, nodes_per_block)));
  HR_CHECK(append(join_blocks(kIndexVersion, pack_index(snapshot.graph, work, nodes_per_block))));
  HR_CHECK(file.commit());
  return size;
}

}  // namespace heaproot
