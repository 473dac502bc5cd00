#include "heapgraph/builder/assembly_origins.h"

#include <algorithm>

#include "base/text.h"
#include "heapgraph/framework/known_assemblies.h"
#include "heapgraph/origin/classifier.h"

namespace heaproot {
namespace {

std::string start_of_file(const File& file, Bytes most) {
  std::vector<uint8_t> bytes(std::min(file.size(), most));
  bytes.resize(file.read(0, bytes));
  return std::string(as_text(bytes));
}

/// A portable PDB has its id in its first stream, right after the short list of streams.
bool is_pdb_of(const File& file, const PdbReference& reference) {
  constexpr Bytes kHeaderSize = 512;
  const std::string header = start_of_file(file, kHeaderSize);
  return header.starts_with("BSJB") && contains(header, as_text(reference.guid));
}

AssemblyClues read_clues(ManagedHeap& heap, Address module) {
  AssemblyClues clues{.path = heap.assemblies.path_of(module)};
  // Most assemblies are here, and their metadata is large.
  if (is_in_shared_framework(clues.path) && clues.path.ends_with(".dll")) {
    const std::string_view file = base_name(clues.path);
    clues.name = printable(file.substr(0, file.rfind('.')));
    return clues;
  }
  const Assembly& assembly = heap.assemblies.of(module);
  clues.name = printable(assembly.name);
  clues.is_emitted = assembly.is_emitted;
  if (assembly.metadata) {
    clues.version = assembly.metadata->assembly_version().value_or("");
    if (const auto key = assembly.metadata->assembly_public_key()) clues.public_key = as_text(*key);
    for (const std::string_view name : assembly.metadata->referenced_assemblies()) clues.references.emplace_back(name);
  }
  if (const std::optional<PdbReference> pdb = heap.assemblies.pdb_of(module)) {
    clues.pdb_path = pdb->path;
    clues.has_pdb_beside = std::ranges::any_of(heap.assemblies.finder().files_beside(clues.path, base_name(pdb->path)),
                                               [&](const File& file) { return is_pdb_of(file, *pdb); });
  }
  return clues;
}

}  // namespace

std::string read_program_name(ManagedHeap& heap) {
  // The core library is loaded first.
  const std::vector<Address>& modules = heap.runtime.modules;
  return modules.size() > 1 ? printable(heap.assemblies.of(modules[1]).name) : "";
}

std::vector<AssemblyOrigin> read_assembly_origins(ManagedHeap& heap) {
  std::vector<AssemblyClues> loaded;
  loaded.reserve(heap.runtime.modules.size());
  for (const Address module : heap.runtime.modules) loaded.push_back(read_clues(heap, module));
  OriginClassifier classifier(read_program_name(heap), loaded);
  const AssemblyClues& main = classifier.main_assembly();
  for (const File& file : main.name.empty()
                              ? std::vector<File>()
                              : heap.assemblies.finder().files_beside(main.path, main.name + ".deps.json")) {
    std::optional<DepsFile> deps = parse_deps_file(start_of_file(file, kLargestDepsFile + 1));
    if (deps && classifier.accept_deps(std::move(*deps), loaded)) break;
  }
  std::vector<AssemblyOrigin> origins = classifier.classify_all(loaded);
  for (size_t index = 0; index < loaded.size(); ++index) {
    const auto origin = std::ranges::lower_bound(origins, loaded[index].name, {}, &AssemblyOrigin::name);
    if (origin == origins.end() || origin->name != loaded[index].name || origin->origin == Origin::Framework) continue;
    const AssemblyLocation location = heap.assemblies.location_of(heap.runtime.modules[index]);
    // With two builds of one assembly loaded, no file is the whole of it.
    if (!origin->location.path.empty() && origin->location.build_id != location.build_id)
      origin->location.build_id.clear();
    if (!origin->location.path.empty()) continue;
    origin->location = location;
    std::ranges::copy_if(loaded[index].references, std::back_inserter(origin->references),
                         [&](const std::string& name) {
                           const AssemblyOrigin* referred = find_assembly(origins, name);
                           return referred != nullptr && referred->origin != Origin::Framework;
                         });
  }
  return origins;
}

}  // namespace heaproot
