#include "dumpreader/clr/layout_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/handles.h"
#include "dumpreader/clr/heap_census.h"
#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/clr/modules.h"
#include "dumpreader/clr/statics.h"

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

bool is_object(ManagedHeap& heap, Address address) {
  return heap.gc.segment_at(address) != nullptr &&
         heap.types.read(align_down(heap.memory.pointer(address).value_or(0), heap.layout().pointer_size));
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

LayoutCheck check_names(ManagedHeap& heap) {
  const Address string = heap.runtime.string_type;
  const bool named = heap.names.of(string) == "System.String" &&
                     heap.names.of(heap.types.read(string).value_or(MethodTable()).parent) == "System.Object" &&
                     heap.fields.find(string, "_stringLength") != nullptr;
  return {"names", outcome_of(named),
          named ? "the metadata names System.String, its base class and its length field"
                : "System.String, its base class or its length field has no name, or its assembly is missing",
          "module.image_base, module.image_size, module.image_flags, method_table.parent, ee_class.fields"};
}

LayoutCheck check_constructed_types(ManagedHeap& heap) {
  Agreement arrays;
  for (const Address handle : read_loaded_types(heap.memory, heap.layout(), heap.runtime.core_library)) {
    const auto type = heap.types.read(handle);
    if (type && type->is_array()) arrays.add(heap.types.read(heap.types.element_type(*type).value_or(0)).has_value());
  }
  // An element may also be a pointer or a type variable, which has no MethodTable.
  return arrays.check("constructed_types", 0.5, "array types in the core library's hash lead to an element type",
                      "module.type_hash, module.first_type_bucket, method_table.per_instance_info");
}

LayoutCheck check_handles(ManagedHeap& heap) {
  const Found<Handle> found = read_handles(heap.memory, heap.runtime);
  Agreement handles;
  for (const Handle& handle : found.items) handles.add(is_object(heap, handle.target));
  LayoutCheck check = handles.check("handles", kNearlyAll, "handles point at objects", "gc.handle_table_map, handle");
  if (!found.whole) check = {check.name, Outcome::Failed, "the handle tables cannot be followed", check.keys};
  return check;
}

void check_statics(ManagedHeap& heap, std::vector<LayoutCheck>& checks) {
  Agreement shared;
  Agreement per_thread;
  for (const StaticSlot& slot : read_statics(heap.runtime, heap.types, heap.fields).slots)
    (slot.field.is_thread_static ? per_thread : shared).add(is_object(heap, slot.value));
  checks.push_back(shared.check("statics", kNearlyAll, "static fields point at objects",
                                "statics, method_table.auxiliary_data, ee_class.static_field_count"));
  checks.push_back(per_thread.check("thread_statics", kNearlyAll, "thread-static fields point at objects",
                                    "statics.thread_locals and the other thread keys of statics"));
  // A small program may have set none.
  if (per_thread.all == 0) checks.back() = {"thread_statics", Outcome::Untested, "none was found", checks.back().keys};
}

}  // namespace

std::vector<LayoutCheck> check_layout(ManagedHeap& heap) {
  std::vector<LayoutCheck> checks = {
      {"runtime", Outcome::Passed,
       fmt::format("the GC's variables, the types Free and String, {} and {} were found by their shapes",
                   format_count(heap.runtime.modules.size(), "assembly", "assemblies"),
                   format_count(heap.runtime.threads.size(), "thread"))},
      check_threads(heap),
      check_names(heap),
      check_constructed_types(heap),
      check_handles(heap)};
  check_statics(heap, checks);
  return checks;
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

tl::unexpected<Error> layout_does_not_fit(const Target& target, const RuntimeLayout& layout, int major) {
  std::string reason = "the runtime's structures are not where it says";
  if (layout.os != target.os || layout.arch != target.arch) {
    reason = fmt::format(R"(its "os" and "arch" are {} {}, and the process's are {} {})", os_name(layout.os),
                         arch_name(layout.arch), os_name(target.os), arch_name(target.arch));
  } else if (major != 0 && major != layout.major) {
    reason = fmt::format(R"(its "major" is {}, and the process runs .NET {})", layout.major, major);
  } else if (const auto table = layout_named(layout_name(layout))) {
    const std::vector<std::string_view> keys = differing_keys(layout, **table);
    if (!keys.empty()) reason += fmt::format("; it differs from {} in {}", layout_name(layout), fmt::join(keys, ", "));
  }
  return fail(ErrorCode::UnsupportedRuntime, "the layout file does not fit: " + reason,
              {{"Derive a table from the debug information of this very build.",
                "heaproot layout derive libcoreclr.so.dbg -o layout.json"}});
}

}  // namespace heaproot
