#include "dumpreader/clr/managed_heap.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/clr/layout_checks.h"
#include "dumpreader/clr/salvage.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {

ManagedHeap::ManagedHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries)
    : target(opened),
      runtime(std::move(found)),
      gc(std::move(heap)),
      memory(*target.memory, target.pointer_size),
      types(memory, layout()),
      assemblies(target, memory, layout(), std::move(binaries)),
      names(types, assemblies),
      fields(types, names, assemblies, runtime.modules),
      shapes(*target.memory, runtime) {}

Result<std::unique_ptr<ManagedHeap>> ManagedHeap::open(const Target& target, std::vector<std::string> binaries,
                                                       const RuntimeLayout* given) {
  MemoryReader memory(*target.memory, target.pointer_size);
  Result<Runtime> runtime = find_runtime(target, memory, given);
  Result<GcHeap> gc = runtime.and_then([&](const Runtime& found) { return read_gc_heap(target, memory, found); });
  if (target.missing_bytes > 0 && (!gc || gc->segments_lost)) {
    if (std::optional<Salvage> salvage = salvage_heap(target, memory, given)) {
      runtime = std::move(salvage->runtime);
      gc = std::move(salvage->heap);
    }
  }
  if (!gc) return tl::unexpected(std::move(gc.error()));
  auto heap = std::make_unique<ManagedHeap>(target, std::move(*runtime), std::move(*gc), std::move(binaries));

  // A newer runtime could pass every check of shape and still differ elsewhere. Its core library knows better.
  const Assembly& core_library = heap->assemblies.of(heap->runtime.core_library);
  const auto major = core_library.metadata ? core_library.metadata->assembly_major_version() : std::nullopt;
  if (major && static_cast<int>(*major) != heap->layout().major) {
    if (given != nullptr) return layout_does_not_fit(target, *given, static_cast<int>(*major));
    return unsupported_runtime(fmt::format("this process runs .NET {}", *major));
  }
  return heap;
}

Warnings ManagedHeap::warnings() const {
  Warnings found;
  if (target.missing_bytes > 0) {
    found.push_back(
        {"truncated",
         fmt::format("the dump is cut off: its last {} are missing", format_bytes(target.missing_bytes)),
         true,
         {{"Copy the file again, or check that the disk had room when it was written.", ""}, collect_dump_hint()}});
  }
  if (gc.collecting) {
    found.push_back({"gc_in_progress",
                     "the dump was taken during a garbage collection, when objects and references are half moved",
                     true,
                     {{"Collect another dump; most fall between collections.", collect_dump_hint().command}}});
  }
  if (gc.salvaged) {
    found.push_back(
        {"salvaged", "the runtime's variables are in the missing part, so the heap was found by its shape", true});
  }
  if (gc.segments_lost) {
    found.push_back({"missing_segments",
                     "the GC's list of segments is damaged, so an unknown part of the heap was not found",
                     true,
                     {collect_dump_hint()}});
  }
  return found;
}

}  // namespace heaproot
