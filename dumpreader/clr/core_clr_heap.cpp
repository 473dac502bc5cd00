#include "dumpreader/clr/core_clr_heap.h"

#include <set>

#include "base/text.h"
#include "dumpreader/clr/modules.h"
#include "dumpreader/clr/static_bases.h"

namespace heaproot {
namespace {

constexpr size_t kLongestAssemblyName = 200;

std::optional<RuntimeShape> read_core_clr_shape(MemoryReader& memory, const Runtime& runtime, Address method_table) {
  const MethodTables tables(memory, *runtime.layout);
  const std::optional<MethodTable> type = tables.read(method_table);
  if (!type) return std::nullopt;
  return RuntimeShape{tables.outline(*type),
                      tables.is_collectible(*type) ? tables.loader_allocator(*type).value_or(0) : 0};
}

}  // namespace

CoreClrHeap::CoreClrHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries)
    : ManagedHeap(opened, std::move(found), std::move(heap), std::move(binaries), read_core_clr_shape),
      method_tables(memory, layout()),
      assemblies(target, memory, layout(), finder),
      types_(method_tables, assemblies, runtime.modules) {}

Statics CoreClrHeap::read_statics() { return read_core_clr_statics(runtime, method_tables, fields()); }

StaticName CoreClrHeap::name_of(const StaticSlot& slot) {
  DeclaredField field = types_.field_of_row(method_tables.read(slot.declared_by).value_or(MethodTable()), slot.field);
  return {types_.source_name_of(slot.declared_by), std::move(field.name), types_.assembly_of(slot.declared_by).name,
          field.is_readonly};
}

std::vector<LoadedAssembly> CoreClrHeap::loaded_assemblies() {
  std::vector<LoadedAssembly> loaded;
  loaded.reserve(runtime.modules.size());
  for (const Address module : runtime.modules) loaded.push_back({module, assemblies.path_of(module)});
  return loaded;
}

AssemblyFacts CoreClrHeap::describe(Address module) {
  const Assembly& assembly = assemblies.of(module);
  AssemblyFacts facts{.name = assembly.name, .is_emitted = assembly.is_emitted, .pdb = assemblies.pdb_of(module)};
  if (!assembly.metadata) return facts;
  facts.version = assembly.metadata->assembly_version().value_or("");
  if (const auto key = assembly.metadata->assembly_public_key()) facts.public_key = as_text(*key);
  for (const std::string_view name : assembly.metadata->referenced_assemblies()) facts.references.emplace_back(name);
  return facts;
}

std::string CoreClrHeap::program_name() {
  // The core library is loaded first.
  return runtime.modules.size() > 1 ? printable(assemblies.of(runtime.modules[1]).name) : "";
}

DefinedTypes CoreClrHeap::defined_types() {
  std::set<std::string> classes;
  std::set<std::string> interfaces;
  bool whole = true;
  for (const Address module : runtime.modules) {
    const Assembly& assembly = assemblies.of(module);
    if (!assembly.metadata) {
      whole = whole && assembly.is_emitted;
      continue;
    }
    for (uint32_t row = 1; row <= assembly.metadata->row_counts()[Metadata::kTypeDef]; ++row) {
      const std::optional<std::string> name = source_definition_name(*assembly.metadata, row);
      if (!name) whole = false;
      // The compiler's other types have no name that anyone would type.
      if (!name || contains(*name, "<")) continue;
      (assembly.metadata->is_interface(row) ? interfaces : classes).insert(printable(*name));
    }
  }
  return {{classes.begin(), classes.end()}, {interfaces.begin(), interfaces.end()}, whole};
}

/// A Module has its name among its first members. Where differs between versions, and is learnt from the assemblies
/// whose names are known.
std::optional<int> CoreClrHeap::position_of_module_name() {
  constexpr int kWordsSearched = 48;
  for (const Address module : std::span(runtime.modules).first(std::min<size_t>(runtime.modules.size(), 8))) {
    const std::string path = assemblies.path_of(module);
    for (int word = 0; word < kWordsSearched; ++word) {
      if (memory.c_string(memory.element(module, word), kLongestAssemblyName) + ".dll" == base_name(path)) return word;
    }
  }
  return std::nullopt;
}

std::vector<std::string> CoreClrHeap::names_of_generated_assemblies() {
  const std::optional<int> position = position_of_module_name();
  const bool is_single_file = runtime.module_path == target.executable;
  std::vector<std::string> names;
  for (const Address module : runtime.modules) {
    if (!assemblies.path_of(module).empty() || (is_single_file && !assemblies.of(module).is_emitted)) continue;
    // An emitted assembly need have no metadata in the dump.
    const std::string name = position ? memory.c_string(memory.element(module, *position), kLongestAssemblyName) : "";
    names.push_back(name.empty() ? assemblies.of(module).name : name);
  }
  return names;
}

std::vector<Address> CoreClrHeap::loader_records() {
  std::vector<Address> records;
  for (const Address module : runtime.modules) {
    records.push_back(module);
    std::ranges::copy(read_loaded_types(memory, layout(), module), std::back_inserter(records));
  }
  return records;
}

Warnings CoreClrHeap::name_warnings() const {
  std::optional<Warning> missing = assemblies.missing_names_warning();
  return missing ? Warnings{std::move(*missing)} : Warnings();
}

}  // namespace heaproot
