#include "dumpreader/clr/managed_heap.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {

ManagedHeap::ManagedHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries,
                         ShapeReader read)
    : target(opened),
      runtime(std::move(found)),
      gc(std::move(heap)),
      memory(*target.memory, target.pointer_size),
      shapes(*target.memory, runtime, read),
      finder(std::move(binaries), file_system_root(target)) {}

Warnings ManagedHeap::warnings() const {
  Warnings found;
  if (target.missing_bytes > 0) {
    found.push_back({"truncated",
                     fmt::format("the dump is cut off: its last {} are missing", format_bytes(target.missing_bytes)),
                     true,
                     {{"Copy the file again, or check that the disk had room when it was written.", ""},
                      collect_dump_hint(target.os)}});
  }
  if (gc.collecting) {
    found.push_back({"gc_in_progress",
                     "the dump was taken during a garbage collection, when objects and references are half moved",
                     true,
                     {{"Collect another dump; most fall between collections.", collect_dump_hint(target.os).command}}});
  }
  if (gc.salvaged) {
    found.push_back(
        {"salvaged", "the runtime's variables are in the missing part, so the heap was found by its shape", true});
  }
  if (gc.segments_lost) {
    found.push_back({"missing_segments",
                     "the GC's list of segments is damaged, so an unknown part of the heap was not found",
                     true,
                     {collect_dump_hint(target.os)}});
  }
  return found;
}

}  // namespace heaproot
