// The members of each record, in the order of the file. Snapshots that users have stored depend on it: a change needs
// a new version, and the earlier ones must stay readable.
#pragma once

#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

/// The version that brought the table of assemblies, and with it libraries and readonly fields.
inline constexpr uint32_t kOriginsVersion = 3;
/// The one that brought the account of the whole process, and native blocks.
inline constexpr uint32_t kNativeVersion = 4;
/// The one that brought stacks, locks and the places of assemblies.
inline constexpr uint32_t kStacksVersion = 4;
/// The one that tells NativeAOT from CoreCLR, and counts the objects that may be live or garbage.
inline constexpr uint32_t kNativeAotVersion = 5;

/// The part of a graph that is not per node.
struct GraphOutline {
  /// How many edges each block of nodes has.
  std::vector<EdgeId> block_edges;
  NodeId nodes = 0;
  unsigned alignment = 8;
};

void transfer(auto& archive, RuntimeFacts& it) {
  archive(it.major, it.version, it.server_gc, it.regions, it.gc_heaps, it.single_file, it.managed_threads,
          it.assemblies, it.program, it.allocated_by_thread);
  if (archive.is_at_least(kNativeAotVersion)) archive(it.native_aot);
}
void transfer(auto& archive, ProcessFacts& it) {
  archive(it.source_format, it.os, it.arch, it.pid, it.executable, it.threads, it.modules, it.runtime, it.kept_objects);
}
void transfer(auto& archive, TypeTotal& it) { archive(it.name, it.count, it.bytes); }
void transfer(auto& archive, HeapTotals& it) {
  archive(it.types, it.objects, it.segment_bytes, it.object_bytes, it.free_bytes, it.unreadable_bytes);
}
void transfer(auto& archive, DefinedTypes& it) { archive(it.classes, it.interfaces, it.whole); }
void transfer(auto& archive, AssemblyLocation& it) {
  archive(it.path, it.offset_in_file, it.build_id, it.root, it.folder_marks);
}
void transfer(auto& archive, AssemblyOrigin& it) {
  archive(it.name, it.origin, it.evidence);
  if (archive.is_at_least(kStacksVersion)) archive(it.location, it.references);
}
void transfer(auto& archive, Hint& it) { archive(it.message, it.command); }
void transfer(auto& archive, Warning& it) { archive(it.code, it.message, it.partial, it.hints); }

void transfer(auto& archive, Link& it) {
  archive(it.kind, it.path, it.declaring_type, it.field, it.in_application);
  if (archive.is_at_least(kOriginsVersion)) archive(it.in_library, it.is_readonly, it.assembly);
}
void transfer(auto& archive, ValueField& it) { archive(it.path, it.type, it.offset); }
void transfer(auto& archive, TypeInfo& it) {
  archive(it.name, it.source_name, it.assembly, it.in_application, it.is_array, it.is_emitted, it.base_types,
          it.base_size, it.element_size, it.links, it.value_fields);
  if (archive.is_at_least(kOriginsVersion)) archive(it.in_library, it.method_assembly);
}
void transfer(auto& archive, Root& it) {
  archive(it.kind, it.tier, it.declaring_type, it.name, it.thread_id, it.in_application, it.targets);
  if (archive.is_at_least(kOriginsVersion)) archive(it.in_library, it.is_readonly, it.assembly);
  if (archive.is_at_least(kStacksVersion)) archive(it.methods);
  if (archive.is_at_least(kNativeAotVersion)) archive(it.unknown_objects);
}
void transfer(auto& archive, Sampling& it) {
  archive(it.kept, it.counts, it.size_deviations, it.edge_weights, it.retained_by_type, it.scaled);
}
void transfer(auto& archive, NamedCount& it) { archive(it.name, it.count, it.bytes); }
void transfer(auto& archive, LostBlocks& it) {
  archive(it.block_size, it.library, it.symbol, it.is_kept, it.count, it.bytes);
}
void transfer(auto& archive, MallocAccount& it) {
  archive(it.allocator, it.blocks_read, it.used, it.free, it.unreadable, it.trimmable, it.blocks, it.arenas,
          it.damaged_arenas, it.held, it.awaiting_finalizers, it.lost);
}
void transfer(auto& archive, MemoryAccount& it) {
  archive(it.basis);
  for (Bytes& part : it.parts) archive(part);
  archive(it.swapped, it.limit, it.server_gc, it.gc_heaps, it.gc_hard_limit, it.malloc, it.awaiting_finalizers, it.lost,
          it.threads, it.generated_assemblies, it.generated_methods, it.assemblies);
}
void transfer(auto& archive, CodePlace& it) { archive(it.method, it.runtime_name, it.assembly, it.file, it.line); }
void transfer(auto& archive, ThreadStack& it) { archive(it.id, it.frames, it.whole); }
void transfer(auto& archive, LockWaiter& it) { archive(it.thread, it.has_timeout, it.waits_for_readers); }
void transfer(auto& archive, LockState& it) {
  archive(it.kind, it.address, it.type, it.owner, it.is_abandoned, it.readers, it.waiters);
}
void transfer(auto& archive, ThreadStates& it) { archive(it.why_unread, it.places, it.threads, it.locks); }
void transfer(auto& archive, GraphOutline& it) { archive(it.nodes, it.alignment, it.block_edges); }

}  // namespace heaproot
