#include "dumpreader/stacks/code_map.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

RangeSet ranges_of(const std::vector<NativeModule>& modules) {
  std::vector<AddressRange> ranges;
  for (const NativeModule& module : modules) {
    if (!contains(module.path, "doublemapper")) ranges.push_back(module.range);
  }
  return RangeSet(std::move(ranges));
}

std::optional<Unwound> if_outwards(const std::optional<Unwound>& unwound, const FrameRegisters& from) {
  // Only an arm64 leaf has no frame at all.
  const bool moved =
      unwound && (unwound->caller.sp > from.sp || (from.is_interrupted && unwound->caller.sp == from.sp));
  return moved ? unwound : std::nullopt;
}

}  // namespace

CodeMap::CodeMap(CoreClrHeap& heap)
    : heap_(heap),
      jit_(heap.target, heap.memory, heap.runtime),
      precompiled_(heap.target, heap.memory, heap.runtime,
                   [this](Address module) {
                     const AssemblyFile* file = file_of(module);
                     return file != nullptr ? file->image() : ImageReader();
                   }),
      images_(ranges_of(heap.target.modules)) {}

const ManagedCode* CodeMap::managed_at(Address address) {
  if (!is_managed(address)) return nullptr;
  const auto [entry, fresh] = known_.try_emplace(address);
  std::optional<ManagedCode>& code = entry->second;
  if (fresh) code = jit_.contains(address) ? jit_.find(address) : precompiled_.find(address);
  return code ? &*code : nullptr;
}

bool CodeMap::is_native(Address address) { return images_.contains(address) && !is_managed(address); }

std::optional<Unwound> CodeMap::unwind(const ManagedCode& code, const FrameRegisters& registers) {
  const auto unwinder = heap_.target.arch == Arch::Arm64 ? unwind_arm64 : unwind_x64;
  const auto offset = static_cast<uint32_t>(registers.ip - code.base);
  return if_outwards(unwinder(code.function, offset, registers, code.image, heap_.memory), registers);
}

FrameRegisters CodeMap::with_stack_pointer(const ManagedCode& code, FrameRegisters registers) {
  constexpr Bytes kLargestNativeFrame = 4 * kKiB;
  if (heap_.target.arch != Arch::Arm64) return registers;
  // A method's frame pointer is where it saved its caller's. A handler shares that of its method, and saves the same.
  const bool is_handler = code.base + code.function.start != code.method_start;
  for (FrameRegisters tried = registers; tried.sp < registers.sp + kLargestNativeFrame; tried.sp += 16) {
    const std::optional<Unwound> unwound = unwind(code, tried);
    if (!unwound || (is_handler ? unwound->caller.fp : unwound->fp_slot) != tried.fp) continue;
    if (is_native(unwound->caller.ip) || is_managed(unwound->caller.ip)) return tried;
  }
  return registers;
}

std::optional<Unwound> CodeMap::unwind_native(const FrameRegisters& registers) {
  MemoryReader& memory = heap_.memory;
  if (heap_.target.os == Os::Linux) {
    const MaybeAddress fp = memory.pointer(registers.fp);
    const MaybeAddress ip = memory.pointer(registers.fp, 8);
    if (!fp || !ip) return std::nullopt;
    return if_outwards(Unwound{{*ip, registers.fp + 16, *fp}, registers.fp + 8, registers.fp}, registers);
  }
  const auto& modules = heap_.target.modules;
  const auto module =
      std::ranges::find_if(modules, [&](const NativeModule& one) { return one.range.contains(registers.ip); });
  if (module != modules.end()) {
    const FunctionTable* functions = functions_of(*module);
    if (functions == nullptr) return std::nullopt;
    const Address base = module->range.start;
    if (const auto function = functions->find(registers.position() - base))
      return unwind({.base = base, .image = functions->image(), .function = *function}, registers);
    if (!functions->rules_out(registers.position() - base)) return std::nullopt;
  }
  // What has no entry is a leaf or a stub, which leaves the stack as its caller had it.
  const MaybeAddress ip = memory.pointer(registers.sp);
  if (!ip || !registers.is_interrupted) return std::nullopt;
  return Unwound{{*ip, registers.sp + 8, registers.fp}, registers.sp};
}

const FunctionTable* CodeMap::functions_of(const NativeModule& module) {
  const auto [entry, fresh] = native_functions_.try_emplace(module.range.start);
  std::optional<FunctionTable>& functions = entry->second;
  if (fresh) {
    ImageReader file = open_module_file(heap_.target, module, heap_.finder);
    if (const auto table = find_function_table(image_in_memory(heap_.memory, module.range.start, file)))
      functions = open_function_table(heap_.memory, heap_.target.arch, module.range.start, *table, std::move(file));
  }
  return functions ? &*functions : nullptr;
}

AssemblyFile* CodeMap::file_of(Address module) {
  const auto [entry, fresh] = files_.try_emplace(module);
  std::optional<AssemblyFile>& file = entry->second;
  if (fresh) {
    const AssemblyLocation location = heap_.assemblies.location_of(module);
    if (!location.build_id.empty()) file = AssemblyFile::find(heap_.finder, location);
  }
  return file ? &*file : nullptr;
}

}  // namespace heaproot
