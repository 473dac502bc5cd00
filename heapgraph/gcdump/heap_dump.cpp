#include "heapgraph/gcdump/heap_dump.h"

#include <fmt/core.h>

namespace heaproot::gcdump {
namespace {

constexpr uint32_t kFirstSampledVersion = 8;

tl::unexpected<Error> damaged(std::string_view part) {
  return fail(ErrorCode::Corrupt, fmt::format("the .gcdump is damaged in its {}", part),
              {{"Copy it again, or collect another.", "dotnet-gcdump collect -p PID"}});
}

Status check_version(const SerializationType& type, uint32_t known) {
  if (type.minimum_reader_version <= known) return {};
  return fail(ErrorCode::UnsupportedVersion,
              fmt::format("the .gcdump has version {} of {}; heaproot reads up to {}", type.version, type.name, known));
}

/// Fails the reader unless the addresses are as many as the nodes, which is what tells a wrong `count_size`.
void read_nodes(ObjectReader& reader, const SerializationType& graph, size_t count_size, HeapDump& dump) {
  const uint64_t count = reader.sized(count_size);
  if (count > INT32_MAX) reader.invalidate();
  dump.node_count = static_cast<NodeIndex>(count);
  dump.record_offsets = reader.take(count * sizeof(uint32_t));
  dump.records = reader.take(reader.u32());
  // The types of .NET Native, which only its symbol files can name.
  if (graph.minimum_reader_version >= 1) reader.skip_region();
  if (reader.sized(count_size) != count) reader.invalidate();
  dump.addresses = reader.take(count * sizeof(Address));
  if (reader.accept(Tag::Byte)) dump.is_64_bit = reader.u8() != 0;
  reader.end_object();
}

Status read_graph(ObjectReader& reader, HeapDump& dump) {
  const auto graph = reader.begin_object();
  if (!graph || !reader.ok() || !graph->name.ends_with("MemoryGraph")) return damaged("header");
  HR_CHECK(check_version(*graph, kGraphVersion));
  reader.skip(sizeof(uint64_t));  // The total size.
  dump.root = reader.u32();
  const uint32_t type_count = reader.u32();
  constexpr size_t kSmallestType = 12;
  if (!reader.fits(type_count, kSmallestType)) return damaged("table of types");
  while (dump.types.size() < type_count && reader.ok())
    dump.types.push_back({reader.string(), reader.read<int32_t>(), reader.string()});
  if (!reader.ok()) return damaged("table of types");

  // A "very large" graph has counts of 8 bytes, and nothing in the file says that it is one.
  const ObjectReader start = reader;
  for (const size_t count_size : {sizeof(uint32_t), sizeof(uint64_t)}) {
    reader = start;
    read_nodes(reader, *graph, count_size, dump);
    if (reader.ok()) return {};
  }
  return damaged("table of nodes");
}

void skip_heap_info(ObjectReader& reader) {
  if (reader.begin_object()) reader.end_object();  // JSHeapInfo, which is empty.
  if (!reader.begin_object()) return;
  reader.skip(sizeof(uint64_t));
  for (uint32_t left = reader.u32(); left > 0 && reader.ok(); --left) {
    const auto segment = reader.begin_object();
    if (!segment) continue;
    // Its bounds and the end of each generation. Version 1 added the pinned heap.
    reader.skip((segment->version >= 1 ? 7 : 6) * sizeof(Address));
    reader.end_object();
  }
  reader.end_object();
}

void read_process(ObjectReader& reader, HeapDump& dump) {
  dump.log = reader.string();
  reader.skip(sizeof(uint64_t));  // The time.
  reader.string();                // The machine.
  dump.process_name = reader.string();
  dump.pid = reader.u32();
  reader.skip(2 * sizeof(uint64_t));  // Committed and resident bytes.
}

Status read_description(ObjectReader& reader, HeapDump& dump) {
  dump.is_64_bit = reader.u8() != 0 || dump.is_64_bit;
  const auto average = reader.read<float>();
  reader.skip(sizeof(float));  // The average for sizes.
  skip_heap_info(reader);
  read_process(reader, dump);
  const uint32_t count = reader.u32();
  Cursor multipliers(reader.take(uint64_t{count} * sizeof(float)));
  dump.tool = reader.end_object();
  if (!reader.ok()) return damaged("description of the process");
  for (NodeType& type : dump.types) {
    const float multiplier = count == 0 ? average : multipliers.read<float>();
    // A type of which nothing was kept has 0, infinity or no number.
    constexpr float kLargest = 1e9F;
    if (!(multiplier > 1 && multiplier <= kLargest)) continue;
    type.multiplier = multiplier;
    dump.sampled = true;
  }
  return {};
}

Status check_nodes(const HeapDump& dump) {
  if (dump.root >= dump.node_count) return damaged("root");
  // Nodes may share a record, so only this bounds the references by the size of the file.
  uint64_t children = 0;
  for (NodeIndex index = 0; index < dump.node_count; ++index) {
    Node node = dump.node(index);
    children += node.child_count;
    bool sound = node.type < dump.types.size() && node.size <= INT32_MAX && children <= dump.records.size();
    for (uint32_t left = node.child_count; sound && left > 0; --left) sound = node.next_child() < dump.node_count;
    if (!sound || !node.children.ok()) return damaged(fmt::format("node {}", index));
  }
  return {};
}

}  // namespace

Node HeapDump::node(NodeIndex index) const {
  Cursor record(records, load<uint32_t>(&record_offsets[size_t{index} * sizeof(uint32_t)]));
  const auto head = static_cast<uint32_t>(read_packed(record));
  const uint32_t type = head >> 1;
  int32_t size = type < types.size() ? types[type].size : 0;
  if ((head & 1) != 0) size = read_packed(record);
  const auto child_count = static_cast<uint32_t>(read_packed(record));
  return {index, type, static_cast<uint32_t>(size), child_count, record};
}

Result<HeapDump> parse_heap_dump(ByteView file) {
  ObjectReader reader(file);
  const auto entry = reader.begin_object();
  if (entry && reader.ok() && !entry->name.ends_with("GCHeapDump")) {
    return fail(ErrorCode::UnknownFormat,
                fmt::format("this file is serialized like a .gcdump, but holds a {} and no heap", entry->name));
  }
  if (!reader.has_trailer()) {
    return fail(ErrorCode::Truncated, "the .gcdump lacks its end; was the copy cut short?",
                {{"Copy it again, or collect another.", "dotnet-gcdump collect -p PID"}});
  }
  if (!entry || !reader.ok()) return damaged("header");
  HR_CHECK(check_version(*entry, kDumpVersion));
  HeapDump dump;
  HR_CHECK(read_graph(reader, dump));
  if (entry->version >= kFirstSampledVersion) HR_CHECK(read_description(reader, dump));
  HR_CHECK(check_nodes(dump));
  return dump;
}

}  // namespace heaproot::gcdump
