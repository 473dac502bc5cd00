// All that the graph commands need from a heap, and no values: what a .hrsnap file holds. See docs/snapshot-format.md.
#pragma once

#include "base/file.h"
#include "heapgraph/heap_input.h"

namespace heaproot {

struct PackedBlock;

inline constexpr uint32_t kSnapshotVersion = 5;

struct Snapshot {
  ProcessFacts facts;
  HeapTotals totals;
  /// What was wrong with the source. A snapshot of a damaged dump stays partial.
  Warnings warnings;
  HeapGraph graph;
  DefinedTypes defined_types;
  ThreadStates threads;
};

Result<Snapshot> read_snapshot(HeapInput& input);

/// The bytes of the file.
std::vector<uint8_t> pack_snapshot(const Snapshot& snapshot, const Work& work, NodeId nodes_per_block);
/// All but the graph, of which it has only the assemblies.
Result<Snapshot> unpack_snapshot_facts(const PackedBlock& first_block, uint32_t version);

/// Atomic, and readable by the owner alone. Returns the file's size.
Result<Bytes> write_snapshot_file(const Snapshot& snapshot, const std::string& path, const Work& work);

/// Checks every checksum, and leaves the graph packed until it is asked for. `name` is for messages.
/// If `start` is not 0, the snapshot is the one that an index carries there.
Result<std::unique_ptr<HeapInput>> open_snapshot_file(const File& file, const std::string& name,
                                                      const std::string& compression, const Work& work,
                                                      FileOffset start = 0);

}  // namespace heaproot
