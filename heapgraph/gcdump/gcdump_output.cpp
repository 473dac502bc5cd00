#include "heapgraph/gcdump/gcdump.h"
#include "heapgraph/gcdump/heap_dump.h"
#include "heapgraph/gcdump/root_markers.h"

namespace heaproot {
namespace {

using gcdump::NodeIndex;
using gcdump::ObjectWriter;
using gcdump::Tag;

/// Sizes, counts and positions in the file are signed integers of 32 bits.
constexpr Bytes kLargest = INT32_MAX;

/// A MemoryGraph in the making. An object's index is its NodeId; markers and the pieces of huge objects follow.
class GraphEncoder {
 public:
  explicit GraphEncoder(const HeapGraph& graph) : offsets_(graph.node_count()), addresses_(graph.node_count()) {
    // The tools take the first type for that of nodes which were never defined.
    types_.push_back({"UNDEFINED"});
    for (const TypeInfo& type : graph.types)
      types_.push_back({type.name, 0, type.assembly.empty() ? "" : type.assembly + ".dll"});
    for (NodeId node = 0; node < graph.node_count(); ++node) add_object(graph, node);
    graph.addresses.for_each(0, graph.sampling ? graph.sampling->kept : graph.node_count(), graph.sizes,
                             [&](NodeId node, Address address) { addresses_[node] = address; });
    add_roots(graph.roots);
  }

  void write(ObjectWriter& out) const {
    out.put(total_size_);
    out.put(root_);
    out.put(static_cast<uint32_t>(types_.size()));
    for (const gcdump::NodeType& type : types_) {
      out.string(type.name);
      out.put(type.size);
      if (type.module.empty()) {
        out.put(int32_t{-1});
      } else {
        out.string(type.module);
      }
    }
    out.put(static_cast<uint32_t>(offsets_.size()));
    for (const uint32_t offset : offsets_) out.put(offset);
    out.put(static_cast<uint32_t>(records_.size()));
    out.append(records_);
    out.put(static_cast<uint32_t>(addresses_.size()));
    for (const Address address : addresses_) out.put(address);
  }

 private:
  void define(NodeIndex node, size_t type, Bytes bytes, std::span<const NodeIndex> children) {
    const auto size = static_cast<int32_t>(bytes);
    if (types_[type].size == 0) types_[type].size = size;
    const bool own_size = size != types_[type].size || size == 0;
    offsets_[node] = static_cast<uint32_t>(records_.size());
    gcdump::write_packed(records_, static_cast<int32_t>(type * 2 + (own_size ? 1 : 0)));
    if (own_size) gcdump::write_packed(records_, size);
    gcdump::write_packed(records_, static_cast<int32_t>(children.size()));
    for (const NodeIndex child : children) gcdump::write_packed(records_, static_cast<int32_t>(child - node));
    total_size_ += bytes;
  }

  NodeIndex append(size_t type, Bytes size, std::span<const NodeIndex> children) {
    const auto node = static_cast<NodeIndex>(offsets_.size());
    offsets_.push_back(0);
    addresses_.push_back(0);
    define(node, type, size, children);
    return node;
  }

  void add_object(const HeapGraph& graph, NodeId node) {
    const size_t type = size_t{graph.node_types[node]} + 1;
    Bytes size = graph.sizes[node];
    const std::span<const NodeId> references = graph.references(node);
    if (size <= kLargest) {
      define(node, type, size, references);
      return;
    }
    std::vector<NodeIndex> children(references.begin(), references.end());
    // The bound is 2 PB, which only a damaged input claims.
    constexpr size_t kMostPieces = 1 << 20;
    for (; size > kLargest && offsets_.size() - graph.node_count() < kMostPieces; size -= kLargest)
      children.push_back(append(type, kLargest, {}));
    define(node, type, std::min(size, kLargest), children);
  }

  NodeIndex add_marker(std::string_view name, std::span<const NodeIndex> children) {
    types_.push_back({std::string(name)});
    return append(types_.size() - 1, 0, children);
  }

  void add_roots(const std::vector<Root>& roots) {
    std::map<std::string_view, std::vector<NodeIndex>> groups;
    for (const Root& root : roots)
      groups[gcdump::group_marker(root.kind)].push_back(add_marker(gcdump::root_marker(root), root.targets));
    std::vector<NodeIndex> top;
    for (const auto& [name, members] : groups) top.push_back(add_marker(name, members));
    root_ = add_marker("[.NET Roots]", top);
  }

  std::vector<gcdump::NodeType> types_;
  std::vector<uint32_t> offsets_;
  std::vector<Address> addresses_;
  std::vector<uint8_t> records_;
  Bytes total_size_ = 0;
  NodeIndex root_ = 0;
};

/// What the tools show as the log of the collection.
std::string log_of(const Snapshot& snapshot) {
  std::string log = "Written by heaproot.";
  if (snapshot.graph.sampling) log += " It is a sample: an object without an address has the bytes of several.";
  for (const Warning& warning : snapshot.warnings) log += " Warning: " + warning.message + ".";
  return log;
}

}  // namespace

Result<Bytes> write_gcdump_file(const Snapshot& snapshot, const std::string& path, const Work& work) {
  constexpr std::string_view kStage = "Writing the .gcdump";
  constexpr uint32_t kOldestReader = 8;
  work.report(kStage, 0);
  const auto is_64_bit = static_cast<uint8_t>(snapshot.graph.pointer_size == 8);
  ObjectWriter out;
  out.begin_object({"GCHeapDump", gcdump::kDumpVersion, kOldestReader});
  out.begin_object({"Graphs.MemoryGraph", gcdump::kGraphVersion, 0});
  GraphEncoder(snapshot.graph).write(out);
  out.put(Tag::Byte);
  out.put(is_64_bit);
  out.put(Tag::EndObject);

  out.put(is_64_bit);
  out.put(1.0F);                // The average multiplier of counts,
  out.put(1.0F);                // and of sizes.
  out.put(Tag::NullReference);  // JSHeapInfo.
  out.put(Tag::NullReference);  // DotNetHeapInfo.
  out.string(log_of(snapshot));
  out.put(uint64_t{0});  // The time.
  out.string("");        // The machine.
  out.string(snapshot.facts.executable);
  out.put(snapshot.facts.pid.value_or(0));
  out.put(uint64_t{0});  // Committed bytes.
  out.put(uint64_t{0});  // Resident bytes.
  out.put(uint32_t{0});  // Multipliers by type.
  out.put(Tag::String);
  out.string(gcdump::kOwnTool);
  out.put(Tag::EndObject);

  const std::vector<uint8_t> bytes = std::move(out).finish();
  if (bytes.size() > kLargest) {
    return fail(ErrorCode::LimitExceeded, "the heap has too many objects for a .gcdump, which ends at 2 GiB",
                {{"Write a sample of it.", "heaproot convert INPUT -o app.gcdump --sample 1000000"}});
  }
  HR_CHECK(replace_file(path, bytes, kOwnerOnly));
  work.report(kStage, 1);
  return bytes.size();
}

}  // namespace heaproot
