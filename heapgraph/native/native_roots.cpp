#include "heapgraph/native/native_roots.h"

#include <algorithm>

#include "base/text.h"
#include "dumpreader/native/jit_slabs.h"

namespace heaproot {
namespace {

constexpr auto kRuntimeModules = std::to_array<std::string_view>(
    {"libclrjit", "libclrgc", "libhostfxr", "libhostpolicy", "libcoreclrtraceptprovider", "libc.so", "libc-2",
     "libpthread", "libstdc++", "libgcc_s", "libm.so", "ld-"});

}  // namespace

bool is_runtime_module(const ManagedHeap& heap, std::string_view path) {
  return path == heap.runtime.module_path || path == heap.target.executable ||
         std::ranges::any_of(kRuntimeModules,
                             [&](std::string_view start) { return base_name(path).starts_with(start); });
}

NativeRoots read_native_roots(const ManagedHeap& heap, const MemoryMap& map, const BlockIndex& index) {
  const Target& target = heap.target;
  const AddressSpace& memory = *target.memory;
  NativeRoots roots;
  for (uint32_t id = 0; id < target.modules.size(); ++id) {
    const NativeModule& module = target.modules[id];
    if (!is_native_image(target, module.path)) continue;
    const auto kind = is_runtime_module(heap, module.path) ? BlockOwner::Kind::Runtime : BlockOwner::Kind::Library;
    roots.variables.push_back({{kind, id}, pointers_in(memory, variables_of(target, module), index)});
  }
  RangeSet anonymous = (map.code & target.writable_memory()) | map.unclaimed;
  // What a damaged arena leads to is not lost.
  if (map.malloc) anonymous = anonymous | map.malloc->unreadable;
  if (target.residency && target.residency->swapped == 0) anonymous = anonymous & target.residency->pages;
  roots.anonymous = pointers_in(memory, anonymous, index);
  std::ranges::copy(find_jit_slabs(memory, index, heap.runtime.threads), std::back_inserter(roots.anonymous));
  roots.stacks = pointers_in(memory, RangeSet(map.used_stacks), index);
  return roots;
}

}  // namespace heaproot
