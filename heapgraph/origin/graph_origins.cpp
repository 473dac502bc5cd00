#include "heapgraph/origin/graph_origins.h"

#include <algorithm>

#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

std::string_view without_last_part(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

void recover_origin(auto& code, const AssemblyGuesser& guesser) {
  if (code.declaring_type.empty()) return;
  AssemblyGuesser::Guess found = guesser.guess(code.declaring_type, !code.in_application);
  set_origin(code, found.origin);
  code.assembly = std::move(found.assembly);
}

}  // namespace

std::string dotted_name_of(std::string_view source_name) {
  std::string name = without_arguments(source_name);
  name.resize(std::min(name.find_first_of("+["), name.size()));
  return name.substr(name.rfind(' ') + 1);
}

void mark_origins(HeapGraph& graph, const OriginClassifier& by_name) {
  const auto mark = [&](auto& code, const std::string& assembly) {
    if (assembly.empty()) return;
    auto known = std::ranges::lower_bound(graph.assemblies, assembly, {}, &AssemblyOrigin::name);
    if (known == graph.assemblies.end() || known->name != assembly)
      known = graph.assemblies.insert(known, by_name.classify({.name = assembly}));
    set_origin(code, known->origin);
  };
  for (TypeInfo& type : graph.types) {
    mark(type, type.method_assembly.empty() ? type.assembly : type.method_assembly);
    for (Link& link : type.links) mark(link, link.assembly);
  }
  for (Root& root : graph.roots) mark(root, root.assembly);
}

AssemblyGuesser::AssemblyGuesser(const HeapGraph& graph, const OriginClassifier& by_name) : by_name_(by_name) {
  for (const TypeInfo& type : graph.types) {
    const AssemblyOrigin* assembly = find_assembly(graph.assemblies, type.assembly);
    if (assembly == nullptr || type.is_emitted) continue;
    auto& names = known_[is_framework_name(assembly->name) ? 1 : 0];
    const std::string dotted = dotted_name_of(type.name);
    for (std::string_view name = dotted; !name.empty(); name = without_last_part(name)) {
      auto& known = names.try_emplace(std::string(name), Guess{assembly->name, assembly->origin}).first->second;
      if (known && known->origin != assembly->origin) known.reset();
      if (known && name == assembly->name) known->assembly = name;
    }
  }
}

AssemblyGuesser::Guess AssemblyGuesser::guess(std::string_view source_name,
                                              std::optional<bool> has_framework_name) const {
  const std::string dotted = dotted_name_of(source_name);
  const bool in_framework_namespace = is_framework_name(dotted);
  const auto& names = known_[has_framework_name.value_or(in_framework_namespace) ? 1 : 0];
  for (std::string_view name = dotted; !name.empty(); name = without_last_part(name)) {
    const auto known = names.find(name);
    if (known == names.end()) continue;
    if (known->second) return *known->second;
    break;
  }
  // The namespace misleads: libraries carry copies of .NET's types, and .NET has types outside its namespaces.
  if (has_framework_name == true && !in_framework_namespace) return {"", Origin::Framework};
  if (has_framework_name == false && in_framework_namespace) return {"", Origin::Library};
  return {"", by_name_.classify({.name = dotted}).origin};
}

std::vector<AssemblyOrigin> classify_by_names(std::span<const TypeInfo> types, const std::string& program) {
  std::map<std::string, bool> is_emitted = {{program, false}};
  for (const TypeInfo& type : types) is_emitted.try_emplace(type.assembly, type.is_emitted);
  std::vector<AssemblyClues> loaded;
  loaded.reserve(is_emitted.size());
  for (const auto& [name, emitted] : is_emitted) loaded.push_back({.name = name, .is_emitted = emitted});
  return OriginClassifier(program).classify_all(loaded);
}

void recover_origins(HeapGraph& graph, const std::string& program) {
  const OriginClassifier by_name(program);
  graph.assemblies = classify_by_names(graph.types, program);
  const AssemblyGuesser guesser(graph, by_name);
  for (TypeInfo& type : graph.types) {
    if (is_async_method(type.source_name) && is_framework_name(type.assembly)) {
      AssemblyGuesser::Guess method = guesser.guess(type.source_name, !type.in_application);
      set_origin(type, method.origin);
      type.method_assembly = std::move(method.assembly);
    } else if (const AssemblyOrigin* assembly = find_assembly(graph.assemblies, type.assembly)) {
      set_origin(type, assembly->origin);
    }
    const AssemblyOrigin* own = find_assembly(graph.assemblies, type.assembly);
    for (Link& link : type.links) {
      if (own != nullptr && link.declaring_type == type.source_name &&
          link.in_application != is_framework_name(own->name)) {
        link.assembly = own->name;
        set_origin(link, own->origin);
      } else {
        recover_origin(link, guesser);
      }
    }
  }
  for (Root& root : graph.roots) recover_origin(root, guesser);
}

}  // namespace heaproot
