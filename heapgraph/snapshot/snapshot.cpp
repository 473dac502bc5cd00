#include "heapgraph/snapshot/snapshot.h"

#include <algorithm>

#include "heapgraph/origin/app_patterns.h"
#include "heapgraph/origin/graph_origins.h"
#include "heapgraph/snapshot/archive.h"
#include "heapgraph/snapshot/graph_blocks.h"
#include "heapgraph/snapshot/records.h"

namespace heaproot {
namespace {

class SnapshotInput final : public HeapInput {
 public:
  /// `header` has, of the graph, only its assemblies.
  SnapshotInput(std::string name, Snapshot header, BlockFile stored, Work work)
      : name_(std::move(name)),
        header_(std::move(header)),
        version_(stored.version),
        blocks_(std::move(stored.blocks)),
        work_(std::move(work)) {}

  const ProcessFacts& facts() const override { return header_.facts; }
  Result<HeapTotals> totals() override { return header_.totals; }
  DefinedTypes defined_types() override { return header_.defined_types; }
  const ThreadStates& thread_states() override { return header_.threads; }
  Warnings warnings() const override { return header_.warnings; }
  const AddressSpace* memory() const override { return nullptr; }

  Bytes memory_bytes() const override {
    Bytes bytes = blocks_.front().unpacked_size;
    for (const PackedBlock& block : blocks_) bytes += block.bytes.size();
    return bytes;
  }

  Result<HeapGraph> graph() override {
    Result<HeapGraph> unpacked = unpack_graph(std::span(blocks_).subspan(1), version_, work_);
    if (!unpacked) {
      unpacked.error().message = name_ + ": " + unpacked.error().message;
    } else if (version_ < kOriginsVersion) {
      recover_origins(*unpacked, program());
    } else {
      unpacked->assemblies = header_.graph.assemblies;
    }
    return unpacked;
  }

  std::vector<AssemblyOrigin> assemblies() override {
    if (version_ >= kOriginsVersion) return header_.graph.assemblies;
    return classify_by_names(unpack_types(std::span(blocks_).subspan(1), version_), program());
  }

 private:
  std::string program() const { return header_.facts.runtime ? header_.facts.runtime->program : ""; }

  std::string name_;
  Snapshot header_;
  uint32_t version_;
  std::vector<PackedBlock> blocks_;
  Work work_;
};

bool are_valid_threads(const ThreadStates& states) {
  const auto has_known_places = [&](const ThreadStack& thread) {
    return std::ranges::all_of(thread.frames, [&](uint32_t frame) { return frame < states.places.size(); });
  };
  return std::ranges::is_sorted(states.threads, {}, &ThreadStack::id) &&
         std::ranges::all_of(states.threads, has_known_places) &&
         std::ranges::all_of(states.locks, [](const LockState& lock) { return lock.kind <= LockKind::ReaderWriter; });
}

bool are_valid_assemblies(const std::vector<AssemblyOrigin>& assemblies) {
  return std::ranges::is_sorted(assemblies, {}, &AssemblyOrigin::name) &&
         std::ranges::all_of(assemblies, [](const AssemblyOrigin& assembly) {
           return assembly.origin <= Origin::Framework && assembly.evidence <= kLastEvidence;
         });
}

}  // namespace

Result<Snapshot> read_snapshot(HeapInput& input) {
  HR_TRY(graph, input.graph());
  // Building the graph finds all that counting does, and more.
  Warnings warnings = input.warnings();
  HR_TRY(totals, input.totals());
  return Snapshot{input.facts(),    std::move(totals),     std::move(warnings),
                  std::move(graph), input.defined_types(), input.thread_states()};
}

std::vector<uint8_t> pack_snapshot(const Snapshot& snapshot, const Work& work, NodeId nodes_per_block) {
  ProcessFacts facts = snapshot.facts;
  if (facts.source_format.empty()) facts.source_format = facts.format;
  if (snapshot.graph.sampling) facts.kept_objects = snapshot.graph.sampling->kept;
  Writer header;
  Warnings warnings = snapshot.warnings;
  std::erase_if(warnings, [](const Warning& warning) {
    return warning.code == "spilled_to_disk" || warning.code == kUnmatchedAppPattern;
  });
  std::vector<AssemblyOrigin> assemblies = snapshot.graph.assemblies;
  for (AssemblyOrigin& assembly : assemblies) assembly.location = without_folder_names(assembly.location);
  header(facts, snapshot.totals, warnings, snapshot.defined_types, assemblies, snapshot.threads);
  std::vector<PackedBlock> blocks = pack_graph(snapshot.graph, work, nodes_per_block);
  blocks.insert(blocks.begin(), PackedBlock::pack(header.bytes));
  return join_blocks(kSnapshotVersion, blocks);
}

Result<Bytes> write_snapshot_file(const Snapshot& snapshot, const std::string& path, const Work& work) {
  const std::vector<uint8_t> bytes = pack_snapshot(snapshot, work, kUsualNodesPerBlock);
  HR_CHECK(replace_file(path, bytes, kOwnerOnly));
  return bytes.size();
}

Result<Snapshot> unpack_snapshot_facts(const PackedBlock& first_block, uint32_t version) {
  std::vector<uint8_t> content;
  if (!first_block.unpack(content)) return damaged_snapshot("its first block is missing");
  Snapshot header;
  Reader reader(content, version);
  reader(header.facts, header.totals, header.warnings);
  if (version >= 2) reader(header.defined_types);
  if (version >= kOriginsVersion) reader(header.graph.assemblies);
  if (version >= kStacksVersion) reader(header.threads);
  if (!reader.finished() || !are_valid_assemblies(header.graph.assemblies) || !are_valid_threads(header.threads))
    return damaged_snapshot("its first block makes no sense");
  return header;
}

Result<std::unique_ptr<HeapInput>> open_snapshot_file(const File& file, const std::string& name,
                                                      const std::string& compression, const Work& work,
                                                      FileOffset start) {
  HR_TRY(stored, read_blocks(file, kSnapshotVersion, start));
  if (stored.blocks.empty()) return damaged_snapshot("its first block is missing");
  HR_TRY(header, unpack_snapshot_facts(stored.blocks.front(), stored.version));
  header.facts.format = start == 0 ? "hrsnap" : "hrindex";
  header.facts.compression = compression;
  return std::make_unique<SnapshotInput>(name, std::move(header), std::move(stored), work);
}

}  // namespace heaproot
