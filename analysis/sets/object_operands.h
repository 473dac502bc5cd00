// Reads the operands of `--where` and `--group-by` from objects: their fields, and what heaproot knows about them.
#pragma once

#include "analysis/sets/sieve.h"
#include "heapgraph/process_details.h"

namespace heaproot {

/// For one thread.
class ObjectOperands {
 public:
  /// A bare name such as `size` is a field if one of `types` has it. Fails if the input cannot tell an operand.
  static Result<ObjectOperands> plan(const LoadedHeap& heap, std::span<const Operand* const> operands,
                                     std::span<const TypeInfo* const> types, bool show_values, const Work& work);

  /// Whether `read` needs the address, which costs more than the rest.
  bool needs_addresses() const;
  std::optional<Value> read(size_t operand, NodeId node, Address address);

  /// If the operand is the type or the holder: a number that objects share only if their values are equal.
  std::optional<uint32_t> class_of(size_t operand, NodeId node) const {
    if (planned_[operand].fact == Fact::Type) return heap_->graph.node_types[node];
    return planned_[operand].fact == Fact::Holder ? std::optional(owner_paths_[node]) : std::nullopt;
  }

  void merge(const ObjectOperands& other);
  /// Fails for a misspelt field, and for one that needs values which were not asked for.
  Status check() const;

 private:
  enum class Fact : uint8_t { None, Type, Holder, Generation, Size, Retained };

  struct Planned {
    Fact fact = Fact::None;
    FieldWalk walk;
    std::string text;
  };

  ObjectOperands(const LoadedHeap& heap, bool has_values) : heap_(&heap), has_values_(has_values) {}

  static Fact fact_named(const Operand& operand, std::span<const TypeInfo* const> types);
  const std::string& holder_of(NodeId node);

  const LoadedHeap* heap_;
  bool has_values_;
  std::vector<Planned> planned_;
  /// Each is there only if an operand needs it. A copy must be made before the reader is.
  const DominatorTree* dominators_ = nullptr;
  const OwnershipTree* owners_ = nullptr;
  std::span<const OwnerPathId> owner_paths_;
  const ProcessDetails* details_ = nullptr;
  std::shared_ptr<ValueReader> reader_;
  std::unordered_map<OwnerPathId, std::string> holders_;
};

/// As `@generation` has it, for what people type: "2", "loh". Empty if it is none.
std::string generation_named(std::string_view typed);

}  // namespace heaproot
