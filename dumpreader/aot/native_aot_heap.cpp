#include "dumpreader/aot/native_aot_heap.h"

#include <algorithm>

#include "base/text.h"
#include "dumpreader/aot/aot_statics.h"
#include "dumpreader/aot/static_names.h"

namespace heaproot {
namespace {

std::optional<RuntimeShape> read_aot_shape(MemoryReader& memory, const Runtime& runtime, Address method_table) {
  const std::optional<AotMethodTable> type = read_aot_method_table(memory, runtime, method_table);
  if (!type || type->is_generic_definition || type->element_type == ElementType::Pointer) return std::nullopt;
  // Any word among the program's variables might pass otherwise.
  const TypeOutline& outline = type->outline;
  if (outline.component_size == 0 && outline.base_size % runtime.layout->object.alignment != 0) return std::nullopt;
  return RuntimeShape{outline};
}

/// Those that have metadata, and those that only the names of their types tell of.
std::vector<AssemblyFacts> list_assemblies(const ProgramSymbols& symbols) {
  std::map<std::string, AssemblyFacts> by_name;
  for (const ProgramAssembly& assembly : symbols.assemblies())
    by_name[assembly.name] = {.name = assembly.name, .version = assembly.version, .public_key = assembly.public_key};
  for (const std::string& head : symbols.demangler().heads()) {
    const std::string name = symbols.demangler().definition_of(head).assembly;
    by_name.try_emplace(name, AssemblyFacts{name});
  }
  std::vector<AssemblyFacts> assemblies;
  assemblies.reserve(by_name.size());
  for (auto& [name, facts] : by_name) assemblies.push_back(std::move(facts));
  return assemblies;
}

}  // namespace

struct NativeAotHeap::Names {
  explicit Names(NativeAotHeap& heap)
      : symbols(heap.target, heap.memory, heap.runtime, heap.finder),
        types(heap.memory, heap.runtime, symbols),
        assemblies(list_assemblies(symbols)) {}

  ProgramSymbols symbols;
  AotTypes types;
  std::vector<AssemblyFacts> assemblies;
};

NativeAotHeap::NativeAotHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries)
    : ManagedHeap(opened, std::move(found), std::move(heap), std::move(binaries), read_aot_shape) {}

NativeAotHeap::~NativeAotHeap() = default;

NativeAotHeap::Names& NativeAotHeap::names() {
  if (!names_) names_ = std::make_unique<Names>(*this);
  return *names_;
}

TypeSystem& NativeAotHeap::types() { return names().types; }

Statics NativeAotHeap::read_statics() { return read_aot_statics(memory, runtime); }

StaticName NativeAotHeap::name_of(const StaticSlot& slot) {
  if (!static_names_)
    static_names_ = std::make_unique<AotStaticNames>(memory, runtime, names().symbols, names().types, fields());
  return static_names_->of(slot);
}

std::vector<LoadedAssembly> NativeAotHeap::loaded_assemblies() {
  std::vector<LoadedAssembly> loaded(names().assemblies.size());
  for (size_t index = 0; index < loaded.size(); ++index) loaded[index].id = index;
  return loaded;
}

AssemblyFacts NativeAotHeap::describe(Address assembly) { return names().assemblies.at(assembly); }

// The compiler gives the entry assembly's module a method that calls Main.
std::string NativeAotHeap::program_name() {
  const ProgramSymbols& symbols = names().symbols;
  for (const std::string& head : symbols.demangler().heads()) {
    const UnitType* module = head.ends_with("__Module_") ? symbols.type_named(head) : nullptr;
    if (module != nullptr && std::ranges::count(module->methods, "MainMethodWrapper") > 0)
      return printable(symbols.demangler().definition_of(head).assembly);
  }
  return printable(base_name(runtime.module_path));
}

// The symbols do not tell an interface from a class, so it is never whole.
DefinedTypes NativeAotHeap::defined_types() {
  std::set<std::string> classes;
  const Demangler& demangler = names().symbols.demangler();
  for (const std::string& head : demangler.heads()) {
    const std::string name = spell_instance(demangler.definition_of(head).names, {}, NameStyle::Runtime);
    if (!contains(name, "<")) classes.insert(printable(name));
  }
  return {{classes.begin(), classes.end()}};
}

Warnings NativeAotHeap::name_warnings() const {
  std::optional<Warning> missing = names_ ? names_->symbols.warning() : std::nullopt;
  return missing ? Warnings{std::move(*missing)} : Warnings();
}

}  // namespace heaproot
