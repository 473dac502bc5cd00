// A GCHeapDump and its MemoryGraph as the file has them: checked, but not interpreted.
#pragma once

#include "base/result.h"
#include "heapgraph/gcdump/object_stream.h"

namespace heaproot::gcdump {

inline constexpr uint32_t kDumpVersion = 10;
inline constexpr uint32_t kGraphVersion = 1;
/// The CreationTool of files that heaproot wrote.
inline constexpr std::string_view kOwnTool = "heaproot";

/// A node of the file, which need not be an object.
using NodeIndex = uint32_t;

struct NodeType {
  std::string name;
  /// Of the nodes that state none.
  int32_t size = 0;
  std::string module;
  /// Objects in the heap for each one in the file.
  double multiplier = 1;
};

struct Node {
  NodeIndex index = 0;
  uint32_t type = 0;
  uint32_t size = 0;
  uint32_t child_count = 0;
  Cursor children;

  /// The others stand for roots, or for objects that the file refers to and lacks.
  bool is_object() const { return size != 0; }
  /// Call `child_count` times.
  NodeIndex next_child() { return index + static_cast<uint32_t>(read_packed(children)); }
};

/// Points into the bytes that it was parsed from.
struct HeapDump {
  std::vector<NodeType> types;
  NodeIndex root = 0;
  NodeIndex node_count = 0;
  ByteView record_offsets;
  ByteView records;
  ByteView addresses;
  bool is_64_bit = false;
  bool sampled = false;
  std::string log;
  std::string process_name;
  uint32_t pid = 0;
  std::string tool;

  /// Both O(1).
  Node node(NodeIndex index) const;
  Address address_of(NodeIndex index) const { return load<Address>(&addresses[size_t{index} * sizeof(Address)]); }
};

/// On success, every node has a type of the table and children that exist. O(bytes).
Result<HeapDump> parse_heap_dump(ByteView file);

}  // namespace heaproot::gcdump
