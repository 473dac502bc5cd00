#include "heapgraph/index/index_reader.h"

#include <fmt/core.h>

#include <set>

#include "base/shell.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/snapshot/archive.h"

namespace heaproot {
namespace {

/// The snapshot's blocks of nodes come after its facts and its outline.
constexpr size_t kFirstNodeBlock = 2;
/// Router makes no longer ones.
constexpr uint8_t kLongestOwnerPath = 64;

bool is_valid_step(const OwnerStep& step) {
  return step.kind <= StepKind::Type && step.role <= StepRole::Scope && step.root_kind <= RootKind::Other &&
         step.tier <= RootTier::Conservative;
}

/// Checks every index, and gives the paths their children.
bool link_owners(OwnershipTree& tree, NodeId nodes) {
  const auto is_step = [&](StepId step) { return step < tree.steps.size(); };
  const auto is_valid_share = [&](const TypeShare& share) {
    return share.type < tree.types.size() && share.example < nodes;
  };
  const auto is_valid_shared = [&](const SharedReferences& shared) { return shared.owner < tree.paths.size(); };
  std::vector<uint8_t> lengths(tree.paths.size());
  for (OwnerPathId id = 0; id < tree.paths.size(); ++id) {
    const OwnerPath& path = tree.paths[id];
    if (path.parent >= std::max(id, 1U) || lengths[path.parent] >= kLongestOwnerPath || !is_step(path.step) ||
        path.measures.size() != 1 || !std::ranges::all_of(path.types, is_valid_share) ||
        !std::ranges::all_of(path.shared, is_valid_shared))
      return false;
    if (id == kTopPath) continue;
    lengths[id] = lengths[path.parent] + 1;
    tree.paths[path.parent].children.push_back(id);
  }
  tree.heap_count = 1;
  return !tree.paths.empty() && std::ranges::all_of(tree.steps, is_valid_step) &&
         std::ranges::all_of(tree.chains_to_services,
                             [&](const auto& chain) { return std::ranges::all_of(chain.second, is_step); });
}

}  // namespace

Result<std::unique_ptr<IndexReader>> IndexReader::open(const std::string& path, const Work& work, Snapshot& header) {
  // A pipe can be read only once. Whatever else is wrong with the file, opening it as any other input tells.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  Result<File> file = File::open(path);
  std::array<uint8_t, kIndexSignature.size()> start{};
  if (!file || file->read(0, start) != start.size() || as_text(start) != kIndexSignature) return nullptr;
  Result<BlockTable> snapshot = BlockTable::read(*file, kSnapshotVersion, start.size());
  if (!snapshot || snapshot->version != kSnapshotVersion || snapshot->entries.size() < kFirstNodeBlock) return nullptr;
  Result<BlockTable> index = BlockTable::read(*file, kIndexVersion, snapshot->end);
  if (index ? index->version != kIndexVersion : index.error().code == ErrorCode::UnsupportedVersion) return nullptr;

  std::unique_ptr<IndexReader> reader(new IndexReader(path, std::move(*file), work));
  if (!index)
    return reader->damaged(index.error().code == ErrorCode::Truncated ? "it is cut off"
                                                                      : "its table's checksum is wrong");
  reader->snapshot_ = std::move(*snapshot);
  reader->index_ = std::move(*index);
  HR_CHECK(reader->read_outline(header));
  HR_CHECK(reader->read_summary(header.graph));
  return reader;
}

tl::unexpected<Error> IndexReader::damaged(std::string_view what) const {
  return fail(ErrorCode::Corrupt, fmt::format("{}: the index is damaged: {}", path_, what),
              {{"If the snapshot in it is whole, make the index again.",
                command_line({"convert", path_, "-o", "repaired.hrindex"})}});
}

Result<std::vector<uint8_t>> IndexReader::content_of(const BlockTable& table, size_t block) const {
  std::vector<uint8_t> content;
  const Result<PackedBlock> packed = table.read_block(file_, block);
  if (!packed || !packed->unpack(content)) return damaged("the checksum of a block is wrong");
  return content;
}

template <typename Record>
Result<Record> IndexReader::read_record(IndexBlock block) const {
  HR_TRY(content, content_of(index_, block));
  Record record;
  Reader reader(content);
  reader(record);
  if (!reader.finished()) return damaged("a block makes no sense");
  return record;
}

Status IndexReader::read_outline(Snapshot& header) {
  Result<Snapshot> facts = snapshot_.read_block(file_, 0).and_then(
      [](const PackedBlock& block) { return unpack_snapshot_facts(block, kSnapshotVersion); });
  if (!facts) return damaged("its first block makes no sense");
  header = std::move(*facts);
  header.facts.format = "hrindex";
  HR_TRY(outline, content_of(snapshot_, 1));
  std::vector<Bytes> sizes;
  for (const BlockTable::Entry& entry : std::span(snapshot_.entries).subspan(kFirstNodeBlock))
    sizes.push_back(entry.unpacked_size);
  Result<GraphUnpacker> unpacker = GraphUnpacker::open(outline, sizes, kSnapshotVersion, PageUse::Sparse, header.graph);
  if (!unpacker || index_.entries.size() != kFixedIndexBlocks + 2 * sizes.size())
    return damaged("its types and roots make no sense");
  unpacker_ = std::move(*unpacker);
  node_count_ = header.graph.node_count();
  referrers_.resize(sizes.size());
  return {};
}

Status IndexReader::read_summary(const HeapGraph& graph) {
  HR_TRY(summary, read_record<IndexSummary>(kSummaryBlock));
  const NodeId top = node_count_ + static_cast<NodeId>(graph.roots.size());
  if (summary.retained_by_roots.size() != graph.roots.size() + 1 ||
      summary.counts.by_type.size() != graph.types.size() ||
      summary.native_bytes.size() != summary.native_nodes.size() || !std::ranges::is_sorted(summary.native_nodes) ||
      (!summary.native_nodes.empty() && summary.native_nodes.back() > top) ||
      summary.first_addresses.size() > referrers_.size())
    return damaged("its summary makes no sense");
  tree_ = std::make_unique<DominatorTree>(
      graph, summary.live_objects,
      NativeRetention(std::move(summary.native_nodes), std::move(summary.native_bytes), top));
  for (NodeId node = node_count_; node <= top; ++node)
    tree_->restore(node, top, summary.retained_by_roots[node - node_count_]);
  summary_ = std::move(summary);
  return {};
}

Status IndexReader::fetch(std::span<const NodeId> nodes, HeapGraph& graph) {
  std::set<size_t> missing;
  for (const NodeId node : nodes) {
    if (node < node_count_ && !unpacker_.has_read(unpacker_.blocks().block_of(node)))
      missing.insert(unpacker_.blocks().block_of(node));
  }
  if (missing.empty()) return {};
  const std::vector<size_t> blocks(missing.begin(), missing.end());
  // No thread may look a size up while another stores one, so the tree's part comes afterwards.
  std::vector<Status> outcomes(blocks.size());
  for (const auto read : {&IndexReader::read_nodes, &IndexReader::read_dominators}) {
    work_.for_each("", blocks.size(),
                   [&](size_t index, unsigned) { outcomes[index] = (this->*read)(blocks[index], graph); });
    for (const Status& outcome : outcomes) HR_CHECK(outcome);
  }
  unpacker_.finish(graph);
  return {};
}

Status IndexReader::read_nodes(size_t block, HeapGraph& graph) {
  HR_TRY(content, content_of(snapshot_, kFirstNodeBlock + block));
  if (!unpacker_.read(block, content, graph)) return damaged("its objects make no sense");
  return {};
}

Status IndexReader::read_dominators(size_t block, HeapGraph& graph) {
  HR_TRY(content, content_of(index_, kFixedIndexBlocks + 2 * block));
  Reader reader(content);
  for (NodeId node = unpacker_.blocks()[block].first; node < unpacker_.blocks()[block].end; ++node) {
    const uint64_t parent = node + from_zigzag(reader.number());
    if (parent > tree_->top()) return damaged("its dominators make no sense");
    if (parent != node) tree_->restore(node, static_cast<NodeId>(parent), graph.sizes[node] + reader.number());
  }
  if (!reader.finished()) return damaged("its dominators make no sense");
  return {};
}

Status IndexReader::fetch_at(Address address, HeapGraph& graph) {
  // The next block tells where the objects of this one end.
  const size_t next = std::ranges::upper_bound(summary_.first_addresses, address) - summary_.first_addresses.begin();
  const NodeBlocks& blocks = unpacker_.blocks();
  return fetch(std::array{blocks[std::max<size_t>(next, 1) - 1].first, blocks[next].first}, graph);
}

Result<std::vector<TypeTotal>> IndexReader::live_types() const {
  HR_TRY(types, read_record<std::vector<IndexedType>>(kTypesBlock));
  return std::vector<TypeTotal>(types.begin(), types.end());
}

Result<std::vector<DominatorGroup>> IndexReader::groups(uint32_t depth) const {
  HR_TRY(groups, read_record<std::vector<DominatorGroup>>(kGroupsBlock));
  if (groups.empty() || groups.front().largest != tree_->top()) return damaged("its dominators make no sense");
  for (uint32_t index = 1; index < groups.size(); ++index) {
    DominatorGroup& group = groups[index];
    if (group.parent >= index || group.largest >= tree_->top()) return damaged("its dominators make no sense");
    group.depth = groups[group.parent].depth + 1;
    if (group.depth > depth) {
      groups.resize(index);
    } else {
      groups[group.parent].children.push_back(index);
    }
  }
  return std::move(groups);
}

Result<OwnershipTree> IndexReader::owners() const {
  HR_TRY(tree, read_record<OwnershipTree>(kOwnersBlock));
  if (!link_owners(tree, node_count_)) return damaged("its owners make no sense");
  return std::move(tree);
}

Result<std::span<const NodeId>> IndexReader::referrers(NodeId node) {
  const size_t block = unpacker_.blocks().block_of(node);
  const auto [first, end] = unpacker_.blocks()[block];
  if (!referrers_[block]) {
    HR_TRY(content, content_of(index_, kFixedIndexBlocks + 2 * block + 1));
    Reader reader(content);
    Referrers read{{0}};
    for (NodeId referred = first; referred < end; ++referred) {
      uint64_t referrer = referred;
      for (uint64_t left = reader.number(); left > 0 && reader.ok(); --left) {
        referrer += from_zigzag(reader.number());
        if (referrer >= node_count_) return damaged("its references make no sense");
        read.nodes.push_back(static_cast<NodeId>(referrer));
      }
      read.starts.push_back(read.nodes.size());
    }
    if (!reader.finished()) return damaged("its references make no sense");
    referrers_[block] = std::make_unique<Referrers>(std::move(read));
  }
  const Referrers& found = *referrers_[block];
  return std::span(found.nodes).first(found.starts[node - first + 1]).subspan(found.starts[node - first]);
}

}  // namespace heaproot
