#include "heapgraph/builder/target_input.h"

#include "base/text.h"
#include "dumpreader/clr/heap_census.h"
#include "dumpreader/clr/layout_checks.h"
#include "dumpreader/clr/value_types.h"
#include "dumpreader/runtimes/open_heap.h"
#include "dumpreader/sources/input_file.h"
#include "dumpreader/stacks/stack_reader.h"
#include "heapgraph/builder/assembly_origins.h"
#include "heapgraph/builder/details_builder.h"
#include "heapgraph/builder/graph_builder.h"

namespace heaproot {
namespace {

class TargetInput final : public HeapInput {
 public:
  TargetInput(Target target, InputOrigin origin, const InputOptions& options)
      : target_(std::move(target)),
        origin_(std::move(origin)),
        work_(options.work),
        binaries_(target_.binary_folders(options.binaries)),
        layout_(options.layout),
        heap_(open_managed_heap(target_, binaries_, layout_.get())),
        facts_{target_.format,
               origin_.compression,
               std::string(os_name(target_.os)),
               std::string(arch_name(target_.arch)),
               target_.pid,
               printable(base_name(target_.executable)),
               target_.threads.size(),
               target_.modules.size(),
               runtime_facts()} {
    if (options.capture.managed_only) target_.has_native_memory = false;
    if (!heap_) no_stacks_.why_unread = heap_.error().message;
    if (!heap_) heap_.error().message = origin_.name + ": " + heap_.error().message;
    if (heap_) layout_doubts_ = layout_doubts(**heap_);
  }

  const ProcessFacts& facts() const override { return facts_; }
  const AddressSpace* memory() const override { return target_.memory.get(); }
  const Target* target() const override { return &target_; }
  /// Caches, and the metadata of the assemblies.
  Bytes memory_bytes() const override { return 8 * kMiB + (heap_ ? (*heap_)->runtime.modules.size() * 256 * kKiB : 0); }

  Result<HeapTotals> totals() override {
    if (!heap_) return tl::unexpected(heap_.error());
    ManagedHeap& heap = **heap_;
    const HeapCensus census = take_census(heap, work_);
    found_ = census.warnings(target_.os);
    HR_CHECK(require_objects(census.objects));
    std::vector<TypeTotal> types;
    for (const TypeShape& shape : heap.shapes.all()) {
      const Tally& tally = census.by_shape[shape.index];
      if (tally.count > 0)
        types.push_back({printable(heap.types().name_of(shape.method_table)), tally.count, tally.bytes});
    }
    return HeapTotals{
        merge_by_name(std::move(types)), census.objects, census.segment_bytes, census.object_bytes, census.free_bytes,
        census.unreadable_bytes};
  }

  Result<HeapGraph> graph() override {
    if (!heap_) return tl::unexpected(heap_.error());
    found_.clear();
    // Counting reads the heap through buffers of its own.
    auto opening = work_.meanwhile([&] {
      assemblies();
      return NativeReader::open(**heap_, stacks().states(), binaries_, work_);
    });
    const CountedHeap counted(**heap_, work_);
    const std::unique_ptr<NativeReader> native = opening.get();
    unreadable_ = counted.census.unreadable;
    HR_TRY(built, build_graph(**heap_, counted, assemblies(), stacks(), native.get(), work_, found_));
    HR_CHECK(require_objects(built.node_count()));
    return std::move(built);
  }

  std::vector<AssemblyOrigin> assemblies() override {
    if (heap_ && assemblies_.empty()) assemblies_ = read_assembly_origins(**heap_);
    return assemblies_;
  }

  DefinedTypes defined_types() override { return heap_ ? (*heap_)->defined_types() : DefinedTypes(); }

  const ProcessDetails* details() override {
    if (heap_ && !details_) details_ = read_process_details(**heap_, unreadable_);
    return details_ ? &*details_ : nullptr;
  }

  const ThreadStates& thread_states() override { return heap_ ? stacks().states() : no_stacks_; }

  std::vector<CodePlace> exception_trace(Address trace) override {
    return heap_ ? stacks().exception_trace(trace) : std::vector<CodePlace>();
  }

  const ValueType* value_type(Address method_table) override {
    if (heap_ && !value_types_) value_types_.emplace((*heap_)->types(), target_.pointer_size);
    return value_types_ ? &value_types_->of(method_table) : nullptr;
  }
  std::optional<CodePlace> method_at(Address entry) override {
    return heap_ ? stacks().method_at(entry) : std::nullopt;
  }

  Warnings warnings() const override {
    Warnings all;
    if (heap_) all = (*heap_)->warnings();
    if (origin_.compressed_stream_cut_off && target_.missing_bytes == 0) {
      all.push_back({"truncated",
                     "the compressed file is cut off, so its checksum could not be checked",
                     true,
                     {collect_dump_hint(target_.os)}});
    }
    all.insert(all.end(), layout_doubts_.begin(), layout_doubts_.end());
    all.insert(all.end(), found_.begin(), found_.end());
    if (heap_) std::ranges::move((*heap_)->name_warnings(), std::back_inserter(all));
    return all;
  }

 private:
  StackReader& stacks() { return stacks_ ? *stacks_ : stacks_.emplace(**heap_); }

  Status require_objects(uint64_t count) const {
    if (count > 0) return {};
    Error error = heap_not_captured(target_, "every object of the managed heap").value();
    error.message = origin_.name + ": " + error.message;
    return tl::unexpected(std::move(error));
  }

  std::optional<RuntimeFacts> runtime_facts() const {
    if (!heap_) {
      // The runtime's folder tells its version even when its heap cannot be read.
      const std::string version = shared_runtime_version(target_);
      if (version.empty()) return std::nullopt;
      return RuntimeFacts{.major = major_version(version), .version = printable(version), .gc_heaps = 0};
    }
    ManagedHeap& heap = **heap_;
    std::map<uint32_t, Bytes> allocated;
    for (const ManagedThread& thread : heap.runtime.threads) {
      if (thread.os_id != 0) allocated[thread.os_id] = thread.allocated;
    }
    return RuntimeFacts{heap.layout().major,
                        printable(heap.runtime.version),
                        heap.gc.server,
                        heap.gc.regions,
                        heap.gc.heap_count,
                        heap.runtime.module_path == target_.executable && !heap.runtime.is_native_aot,
                        heap.runtime.threads.size(),
                        heap.loaded_assemblies().size(),
                        heap.program_name(),
                        std::move(allocated),
                        heap.runtime.is_native_aot};
  }

  Target target_;
  InputOrigin origin_;
  Work work_;
  std::vector<std::string> binaries_;
  std::shared_ptr<const RuntimeLayout> layout_;
  Result<std::unique_ptr<ManagedHeap>> heap_;
  ProcessFacts facts_;
  Warnings layout_doubts_;
  Warnings found_;
  std::vector<AddressRange> unreadable_;
  std::vector<AssemblyOrigin> assemblies_;
  std::optional<ProcessDetails> details_;
  std::optional<StackReader> stacks_;
  std::optional<ValueTypes> value_types_;
  ThreadStates no_stacks_;
};

}  // namespace

std::unique_ptr<HeapInput> open_target_input(Target target, InputOrigin origin, const InputOptions& options) {
  return std::make_unique<TargetInput>(std::move(target), std::move(origin), options);
}

}  // namespace heaproot
