#include "dumpreader/clr/layout_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/handles.h"
#include "dumpreader/clr/heap_census.h"
#include "dumpreader/clr/modules.h"

namespace heaproot {
namespace {

using Outcome = LayoutCheck::Outcome;

Outcome outcome_of(bool passed) { return passed ? Outcome::Passed : Outcome::Failed; }

/// Counts how many of some things are as they should be.
struct Agreement {
  uint64_t good = 0;
  uint64_t all = 0;

  void add(bool is_good) {
    good += is_good ? 1 : 0;
    ++all;
  }
  /// Every process has some, so none at all is a failure too.
  LayoutCheck check(std::string name, double least_share, std::string_view claim, std::string keys) const {
    return {std::move(name),
            outcome_of(good > 0 && static_cast<double>(good) >= least_share * static_cast<double>(all)),
            fmt::format("{} of {} {}", format_count(good), format_count(all), claim), std::move(keys)};
  }
};

/// Leaves room for what was half written when the process stopped.
constexpr double kNearlyAll = 0.98;

bool is_object(CoreClrHeap& heap, Address address) {
  return heap.gc.segment_at(address) != nullptr &&
         heap.method_tables.read(align_down(heap.memory.pointer(address).value_or(0), heap.layout().pointer_size));
}

LayoutCheck check_threads(const ManagedHeap& heap) {
  Agreement threads;
  for (const ManagedThread& thread : heap.runtime.threads) {
    if (thread.os_id == 0) continue;
    const auto native = std::ranges::find(heap.target.threads, thread.os_id, &NativeThread::id);
    threads.add(native != heap.target.threads.end() && thread.stack.contains(native->stack_pointer));
  }
  // A thread may be ending, or on a signal's stack.
  return threads.check("threads", 0.5, "threads are in the dump, with their stack pointers in their stacks",
                       "thread.os_id, thread.stack_base");
}

LayoutCheck check_names(CoreClrHeap& heap) {
  const Address string = heap.runtime.string_type;
  const bool named =
      heap.types().name_of(string) == "System.String" &&
      heap.types().name_of(heap.method_tables.read(string).value_or(MethodTable()).parent) == "System.Object" &&
      heap.fields().find(string, "_stringLength") != nullptr;
  return {"names", outcome_of(named),
          named ? "the metadata names System.String, its base class and its length field"
                : "System.String, its base class or its length field has no name, or its assembly is missing",
          "module.image_base, module.image_size, module.image_flags, method_table.parent, ee_class.fields"};
}

LayoutCheck check_constructed_types(CoreClrHeap& heap) {
  Agreement arrays;
  for (const Address handle : read_loaded_types(heap.memory, heap.layout(), heap.runtime.core_library)) {
    const auto type = heap.method_tables.read(handle);
    if (type && type->is_array())
      arrays.add(heap.method_tables.read(heap.method_tables.element_type(*type).value_or(0)).has_value());
  }
  // An element may also be a pointer or a type variable, which has no MethodTable.
  return arrays.check("constructed_types", 0.5, "array types in the core library's hash lead to an element type",
                      "module.type_hash, module.first_type_bucket, method_table.per_instance_info");
}

LayoutCheck check_handles(CoreClrHeap& heap) {
  const Found<Handle> found = read_handles(heap.memory, heap.runtime);
  Agreement handles;
  for (const Handle& handle : found.items) handles.add(is_object(heap, handle.target));
  LayoutCheck check = handles.check("handles", kNearlyAll, "handles point at objects", "gc.handle_table_map, handle");
  if (!found.whole) check = {check.name, Outcome::Failed, "the handle tables cannot be followed", check.keys};
  return check;
}

void check_statics(CoreClrHeap& heap, std::vector<LayoutCheck>& checks) {
  Agreement shared;
  Agreement per_thread;
  for (const StaticSlot& slot : heap.read_statics().slots)
    (slot.thread != 0 ? per_thread : shared).add(is_object(heap, slot.value));
  checks.push_back(shared.check("statics", kNearlyAll, "static fields point at objects",
                                "statics, method_table.auxiliary_data, ee_class.static_field_count"));
  checks.push_back(per_thread.check("thread_statics", kNearlyAll, "thread-static fields point at objects",
                                    "statics.thread_locals and the other thread keys of statics"));
  // A small program may have set none.
  if (per_thread.all == 0) checks.back() = {"thread_statics", Outcome::Untested, "none was found", checks.back().keys};
}

}  // namespace

std::vector<LayoutCheck> check_layout(CoreClrHeap& heap) {
  std::vector<LayoutCheck> checks = {
      {"runtime", Outcome::Passed,
       fmt::format("the GC's variables, the types Free and String, {} and {} were found {}",
                   format_count(heap.runtime.modules.size(), "assembly", "assemblies"),
                   format_count(heap.runtime.threads.size(), "thread"),
                   heap.runtime.source == LayoutSource::Descriptor ? "where the descriptor says" : "by their shapes")},
      check_threads(heap),
      check_names(heap),
      check_constructed_types(heap),
      check_handles(heap)};
  check_statics(heap, checks);
  if (std::optional<LayoutCheck> agreement = check_agreement(heap.runtime)) checks.push_back(std::move(*agreement));
  return checks;
}

std::optional<LayoutCheck> check_agreement(const Runtime& runtime) {
  if (!runtime.agreement) return std::nullopt;
  const auto& [compared, differing] = *runtime.agreement;
  const std::string keys = fmt::to_string(fmt::join(differing, ", "));
  std::string evidence = fmt::format("{} of {} are as the runtime's contract descriptor has them",
                                     compared - differing.size(), format_count(compared, "key"));
  const bool is_amended = runtime.source == LayoutSource::Amended;
  if (is_amended) evidence += fmt::format(", and the others were taken from it: {}", keys);
  return LayoutCheck{"descriptor", outcome_of(differing.empty() || is_amended), std::move(evidence), keys};
}

LayoutCheck check_heap_walk(ManagedHeap& heap, const Work& work) {
  const HeapCensus census = take_census(heap, work);
  const bool is_whole = census.objects > 0 && census.unreadable_bytes == 0 && !heap.gc.segments_lost;
  const std::string walked =
      fmt::format("{} in {}", format_count(census.objects, "object"), format_count(heap.gc.segments.size(), "segment"));
  return {"heap", outcome_of(is_whole),
          is_whole ? walked + ", each of which ends with its last object"
                   : fmt::format("{}, with {} unreadable", walked, format_bytes(census.unreadable_bytes)),
          "object, segment, thread.allocation_holder, thread.allocation_pointer"};
}

Warnings layout_doubts(ManagedHeap& heap) {
  auto* core_clr = dynamic_cast<CoreClrHeap*>(&heap);
  if (core_clr != nullptr && heap.runtime.source == LayoutSource::File) return layout_warnings(check_layout(*core_clr));
  const std::optional<LayoutCheck> agreement = check_agreement(heap.runtime);
  return agreement ? layout_warnings({*agreement}) : Warnings();
}

Warnings layout_warnings(const std::vector<LayoutCheck>& checks) {
  Warnings warnings;
  for (const LayoutCheck& check : checks) {
    if (check.outcome != Outcome::Failed) continue;
    warnings.push_back(
        {"layout_mismatch", fmt::format("the layout fails its check of {}: {}. Unless the dump is damaged, look at {}",
                                        check.name, check.evidence, check.keys)});
  }
  return warnings;
}

}  // namespace heaproot
