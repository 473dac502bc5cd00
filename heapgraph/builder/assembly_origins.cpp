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

AssemblyClues read_clues(ManagedHeap& heap, const LoadedAssembly& assembly) {
  AssemblyClues clues{.path = assembly.path};
  // Most assemblies are here, and their metadata is large.
  if (is_in_shared_framework(clues.path) && clues.path.ends_with(".dll")) {
    const std::string_view file = base_name(clues.path);
    clues.name = printable(file.substr(0, file.rfind('.')));
    return clues;
  }
  AssemblyFacts facts = heap.describe(assembly.id);
  clues.name = printable(facts.name);
  clues.is_emitted = facts.is_emitted;
  clues.version = std::move(facts.version);
  clues.public_key = std::move(facts.public_key);
  clues.references = std::move(facts.references);
  if (const std::optional<PdbReference>& pdb = facts.pdb) {
    clues.pdb_path = pdb->path;
    clues.has_pdb_beside = std::ranges::any_of(heap.finder.files_beside(clues.path, base_name(pdb->path)),
                                               [&](const File& file) { return is_pdb_of(file, *pdb); });
  }
  return clues;
}

}  // namespace

std::vector<AssemblyOrigin> read_assembly_origins(ManagedHeap& heap) {
  const std::vector<LoadedAssembly> assemblies = heap.loaded_assemblies();
  std::vector<AssemblyClues> loaded;
  loaded.reserve(assemblies.size());
  for (const LoadedAssembly& assembly : assemblies) loaded.push_back(read_clues(heap, assembly));
  OriginClassifier classifier(heap.program_name(), loaded);
  const AssemblyClues& main = classifier.main_assembly();
  for (const File& file :
       main.name.empty() ? std::vector<File>() : heap.finder.files_beside(main.path, main.name + ".deps.json")) {
    std::optional<DepsFile> deps = parse_deps_file(start_of_file(file, kLargestDepsFile + 1));
    if (deps && classifier.accept_deps(std::move(*deps), loaded)) break;
  }
  std::vector<AssemblyOrigin> origins = classifier.classify_all(loaded);
  for (size_t index = 0; index < loaded.size(); ++index) {
    const auto origin = std::ranges::lower_bound(origins, loaded[index].name, {}, &AssemblyOrigin::name);
    if (origin == origins.end() || origin->name != loaded[index].name || origin->origin == Origin::Framework) continue;
    const AssemblyLocation location = heap.location_of(assemblies[index].id);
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
