#include "dumpreader/stacks/code_places.h"

#include <fmt/format.h>

#include "base/text.h"
#include "dumpreader/stacks/il_offsets.h"

namespace heaproot {
namespace {

/// A MethodDescChunk has its type, the next chunk, and then two counts and the high bits of its methods' tokens.
constexpr Bytes kChunkHeaderSize = 24;
constexpr int64_t kChunkTokenRange = 18;
constexpr size_t kLongestDynamicName = 256;

Address chunk_of(MemoryReader& memory, Address method_desc) {
  return method_desc - kChunkHeaderSize - Bytes{8} * memory.u8(method_desc, 2).value_or(0);
}

}  // namespace

CodePlace name_method(const Metadata& metadata, uint32_t type_row, uint32_t method_row) {
  const auto type = definition_name(metadata, Metadata::kTypeDef, type_row);
  const auto name = metadata.method_name(type_row, method_row);
  if (!type || !name) return {};
  return {printable(source_method_name(metadata, type_row, method_row).value_or("")),
          printable(fmt::format("{}.{}", *type, *name))};
}

std::optional<CodePlaces::Method> CodePlaces::read_method(Address method_desc) {
  MemoryReader& memory = heap_.memory;
  const CodeLayout& at = *heap_.runtime.code;
  constexpr uint16_t kDynamic = 7;
  if ((memory.u16(method_desc, 6).value_or(0) & kDynamic) == kDynamic) {
    const Address text = memory.pointer(method_desc, at.dynamic_method_name).value_or(0);
    const std::string name = printable(memory.c_string(text, kLongestDynamicName));
    // A stub's name is a constant of the runtime, which a dump may lack.
    if (code_.is_native(text) || name.starts_with("IL_STUB_")) return std::nullopt;
    return Method{{"dynamic method " + name, "DynamicClass." + name}};
  }
  const Address chunk = chunk_of(memory, method_desc);
  const std::optional<MethodTable> type = heap_.method_tables.read(memory.pointer(chunk).value_or(0));
  if (!type) return Method{{"(unknown method)"}};

  const auto low_bits = static_cast<unsigned>(at.token_bits);
  const uint32_t low = memory.u16(method_desc).value_or(0) & ((1U << low_bits) - 1);
  const uint32_t high = memory.u16(chunk, kChunkTokenRange).value_or(0) & ((1U << (24 - low_bits)) - 1);
  Method method{.module = heap_.method_tables.defining_module(*type).value_or(0), .row = high << low_bits | low};
  const Assembly& assembly = heap_.assemblies.of(method.module);
  if (assembly.metadata) method.place = name_method(*assembly.metadata, type->type_def_row, method.row);
  method.place.assembly = printable(assembly.name);
  if (method.place.method.empty())
    method.place.method = fmt::format("{}!{:#010x}", method.place.assembly, 0x06000000 | method.row);
  return method;
}

std::optional<uint32_t> CodePlaces::il_offset(const ManagedCode& code, Address position) {
  const auto native_offset = static_cast<uint32_t>(position - code.method_start);
  const int major = heap_.layout().major;
  if (!code.is_precompiled) {
    if (code.debug_info == 0) return std::nullopt;
    return il_offset_in_jit_code(image_in_memory(heap_.memory, code.debug_info), major, heap_.target.arch,
                                 native_offset);
  }
  const auto table = find_function_table(code.image);
  if (!table) return std::nullopt;
  const FunctionTable functions(heap_.target.arch, code.image, *table, {*table});
  const auto index = functions.index_of(code.method_start - code.base);
  return index ? il_offset_in_precompiled_code(code.image, major, *index, native_offset) : std::nullopt;
}

std::optional<CodePlace> CodePlaces::at(const ManagedCode& code, Address position) {
  std::optional<Method> method = read_method(code.method_desc);
  if (!method) return std::nullopt;
  AssemblyFile* file = method->row != 0 ? code_.file_of(method->module) : nullptr;
  const auto offset = file != nullptr && file->has_lines() ? il_offset(code, position) : std::nullopt;
  if (const auto line = offset ? file->line_at(method->row, *offset) : std::nullopt) {
    method->place.file = line->file;
    method->place.line = line->line;
  }
  return method->place;
}

/// What may be the MethodDesc of a precode, for each layout that one can have.
std::vector<MaybeAddress> CodePlaces::methods_of_stub(Address stub) const {
  MemoryReader& memory = heap_.memory;
  std::vector<MaybeAddress> candidates;
  if (heap_.layout().major >= 7) {
    // Its data lies one page of stubs further on. A FixupPrecode has the method second, and a StubPrecode first.
    for (const Bytes page : {heap_.layout().major == 7 ? 4 * kKiB : 16 * kKiB, 64 * kKiB})
      candidates.insert(candidates.end(), {memory.element(stub + page, 1), memory.element(stub + page, 0)});
    return candidates;
  }
  // On x64, a FixupPrecode ends in two indexes: of its method in a chunk, and of itself among its neighbours, after
  // which comes the chunk's first method. A StubPrecode loads its method as a constant.
  constexpr Bytes kFixupSize = 8;
  const MaybeAddress first = memory.pointer(stub + kFixupSize * (memory.u8(stub, 7).value_or(0) + 1));
  return {first ? MaybeAddress(*first + Bytes{8} * memory.u8(stub, 6).value_or(0)) : first, memory.pointer(stub, 2)};
}

std::optional<CodePlace> CodePlaces::of_entry_point(Address entry) {
  if (const ManagedCode* code = code_.managed_at(entry); code != nullptr && code->method_start == entry)
    return of_method(code->method_desc);
  for (const MaybeAddress candidate : methods_of_stub(entry)) {
    // It has a name only if its chunk has a type, and that type has a method of its token.
    const bool has_type =
        is_set(candidate) && *candidate % 8 == 0 &&
        heap_.method_tables.read(heap_.memory.pointer(chunk_of(heap_.memory, *candidate)).value_or(0));
    std::optional<CodePlace> place = has_type ? of_method(*candidate) : std::nullopt;
    if (place && !place->runtime_name.empty()) return place;
  }
  return std::nullopt;
}

std::optional<CodePlace> CodePlaces::of_method(Address method_desc) {
  const std::optional<Method> method = read_method(method_desc);
  return method ? std::optional(method->place) : std::nullopt;
}

}  // namespace heaproot
