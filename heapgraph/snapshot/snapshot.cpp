#include "heapgraph/snapshot/snapshot.h"

#include "heapgraph/snapshot/archive.h"
#include "heapgraph/snapshot/graph_blocks.h"
#include "heapgraph/snapshot/records.h"

namespace heaproot {
namespace {

class SnapshotInput final : public HeapInput {
 public:
  /// `header` has all but the graph.
  SnapshotInput(std::string name, Snapshot header, std::vector<PackedBlock> blocks, Work work)
      : name_(std::move(name)), header_(std::move(header)), blocks_(std::move(blocks)), work_(std::move(work)) {}

  const ProcessFacts& facts() const override { return header_.facts; }
  Result<HeapTotals> totals() override { return header_.totals; }
  DefinedTypes defined_types() override { return header_.defined_types; }
  Warnings warnings() const override { return header_.warnings; }
  const AddressSpace* memory() const override { return nullptr; }

  Bytes memory_bytes() const override {
    Bytes bytes = blocks_.front().unpacked_size;
    for (const PackedBlock& block : blocks_) bytes += block.bytes.size();
    return bytes;
  }

  Result<HeapGraph> graph() override {
    Result<HeapGraph> unpacked = unpack_graph(std::span(blocks_).subspan(1), work_);
    if (!unpacked) unpacked.error().message = name_ + ": " + unpacked.error().message;
    return unpacked;
  }

 private:
  std::string name_;
  Snapshot header_;
  std::vector<PackedBlock> blocks_;
  Work work_;
};

}  // namespace

Result<Snapshot> read_snapshot(HeapInput& input) {
  HR_TRY(graph, input.graph());
  // Building the graph finds all that counting does, and more.
  Warnings warnings = input.warnings();
  HR_TRY(totals, input.totals());
  return Snapshot{input.facts(), std::move(totals), std::move(warnings), std::move(graph), input.defined_types()};
}

Result<Bytes> write_snapshot_file(const Snapshot& snapshot, const std::string& path, const Work& work) {
  ProcessFacts facts = snapshot.facts;
  if (facts.source_format.empty()) facts.source_format = facts.format;
  if (snapshot.graph.sampling) facts.kept_objects = snapshot.graph.sampling->kept;
  Writer header;
  Warnings warnings = snapshot.warnings;
  std::erase_if(warnings, [](const Warning& warning) { return warning.code == "spilled_to_disk"; });
  header(facts, snapshot.totals, warnings, snapshot.defined_types);
  std::vector<PackedBlock> blocks = pack_graph(snapshot.graph, work);
  blocks.insert(blocks.begin(), PackedBlock::pack(header.bytes));
  const std::vector<uint8_t> bytes = join_blocks(kSnapshotVersion, blocks);
  HR_CHECK(replace_file(path, bytes, kOwnerOnly));
  return bytes.size();
}

Result<std::unique_ptr<HeapInput>> open_snapshot_file(const File& file, const std::string& name,
                                                      const std::string& compression, const Work& work) {
  HR_TRY(stored, read_blocks(file, kSnapshotVersion));
  std::vector<PackedBlock>& blocks = stored.blocks;
  std::vector<uint8_t> content;
  if (blocks.empty() || !blocks.front().unpack(content)) return damaged_snapshot("its first block is missing");
  Snapshot header{.facts = {.format = "hrsnap", .compression = compression}};
  Reader reader(content);
  reader(header.facts, header.totals, header.warnings);
  if (stored.version >= 2) reader(header.defined_types);
  if (!reader.finished()) return damaged_snapshot("its first block makes no sense");
  return std::make_unique<SnapshotInput>(name, std::move(header), std::move(blocks), work);
}

}  // namespace heaproot
