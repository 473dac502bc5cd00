#include "heapgraph/origin/classifier.h"

#include <algorithm>

#include "base/text.h"
#include "heapgraph/framework/known_assemblies.h"
#include "heapgraph/origin/source_roots.h"

namespace heaproot {
namespace {

bool has_microsoft_key(const AssemblyClues& assembly) { return is_microsoft_key(assembly.public_key.value_or("")); }

/// A test framework's own parts refer to it too, but their names or keys are known.
bool is_run_by_host(const AssemblyClues& assembly) {
  const std::string_view known = known_name_prefix(assembly.name);
  const bool is_tests = assembly.name.ends_with("Tests");
  return !assembly.is_emitted && !has_microsoft_key(assembly) && !is_host_program(assembly.name) &&
         (known.empty() || is_tests) && std::ranges::any_of(assembly.references, marks_hosted_application);
}

/// The first part of a name, after any that are someone else's: "shop." for Shop.Web, "microsoft.eshop." for
/// Microsoft.eShop.Web.
std::string family_of(std::string_view name) {
  return ascii_lowercase(name.substr(0, name.find('.', known_name_prefix(name).size() + 1))) + '.';
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.size() - base_name(path).size()); }

bool speaks_for_application(OriginEvidence evidence) {
  using enum OriginEvidence;
  return evidence == EntryAssembly || evidence == HostedAssembly || evidence == DepsProject || evidence == SameKey ||
         evidence == SameSourceRoot || evidence == SameName || evidence == PdbBeside || evidence == None;
}

}  // namespace

OriginClassifier::OriginClassifier(std::string program, std::span<const AssemblyClues> loaded)
    : program_(std::move(program)) {
  const bool is_hosted = is_host_program(program_);
  const auto found = is_hosted ? std::ranges::find_if(loaded, is_run_by_host)
                               : std::ranges::find(loaded, program_, &AssemblyClues::name);
  if (found != loaded.end()) {
    main_ = *found;
  } else if (!is_hosted) {
    main_.name = program_;
  }
  if (!main_.name.empty()) family_ = family_of(main_.name);
}

bool OriginClassifier::accept_deps(DepsFile deps, std::span<const AssemblyClues> loaded) {
  const auto own = deps.find(ascii_lowercase(main_.name));
  if (own == deps.end() || !own->second.is_project) return false;
  // Elsewhere, a plugin or the shared framework may have brought another version.
  const auto disagrees = [&](const AssemblyClues& assembly) {
    const auto listed = deps.find(ascii_lowercase(assembly.name));
    return listed != deps.end() && folder_of(assembly.path) == folder_of(main_.path) && !assembly.version.empty() &&
           !listed->second.version.empty() && listed->second.version != assembly.version;
  };
  if (std::ranges::any_of(loaded, disagrees)) return false;
  deps_ = std::move(deps);
  return true;
}

std::optional<OriginEvidence> OriginClassifier::evidence_of_place(const AssemblyClues& assembly) const {
  using enum OriginEvidence;
  if (!main_.name.empty() && assembly.name == main_.name)
    return assembly.name == program_ ? EntryAssembly : HostedAssembly;
  if (!program_.empty() && assembly.name == program_) return Host;
  if (assembly.is_emitted) return Emitted;
  if (is_in_shared_framework(assembly.path)) return SharedFramework;
  if (const auto listed = deps_.find(ascii_lowercase(assembly.name)); listed != deps_.end())
    return listed->second.is_project ? DepsProject : DepsPackage;
  // A tool runs from the cache, with all its own assemblies.
  if (is_in_package_cache(assembly.path) && !is_in_package_cache(main_.path)) return PackageCache;
  return std::nullopt;
}

OriginEvidence OriginClassifier::evidence_of_build(const AssemblyClues& assembly) const {
  using enum OriginEvidence;
  const bool is_signed = assembly.public_key && !assembly.public_key->empty();
  const bool by_microsoft = has_microsoft_key(assembly);
  if (is_signed && !by_microsoft && assembly.public_key == main_.public_key) return SameKey;
  if (by_microsoft && !has_microsoft_key(main_)) return MicrosoftKey;
  const SourceRoots roots = compare_source_roots(main_.pdb_path, assembly.pdb_path);
  if (roots == SourceRoots::Same) return SameSourceRoot;
  if (!family_.empty() && (ascii_lowercase(assembly.name) + '.').starts_with(family_)) return SameName;
  if (by_microsoft) return MicrosoftKey;
  if (is_signed && (main_.public_key || main_.name.empty())) return OtherKey;
  // Before the PDB, because some packages ship theirs.
  if (!known_name_prefix(assembly.name).empty()) return KnownName;
  if (assembly.has_pdb_beside) return PdbBeside;
  return roots == SourceRoots::Different ? OtherSourceRoot : None;
}

AssemblyOrigin OriginClassifier::classify(const AssemblyClues& assembly) const {
  const std::optional<OriginEvidence> of_place = evidence_of_place(assembly);
  const OriginEvidence evidence = of_place ? *of_place : evidence_of_build(assembly);
  if (speaks_for_application(evidence)) return {assembly.name, Origin::Application, evidence};
  // By name, so that it does not matter whether the framework was shared, published with the program or a package.
  const bool is_framework = evidence == OriginEvidence::SharedFramework || is_named_like_framework(assembly.name);
  return {assembly.name, is_framework ? Origin::Framework : Origin::Library, evidence};
}

std::vector<AssemblyOrigin> OriginClassifier::classify_all(std::span<const AssemblyClues> loaded) const {
  std::vector<AssemblyOrigin> assemblies;
  for (const AssemblyClues& assembly : loaded) {
    if (!assembly.name.empty()) assemblies.push_back(classify(assembly));
  }
  std::ranges::stable_sort(assemblies, {}, &AssemblyOrigin::name);
  assemblies.erase(std::ranges::unique(assemblies, {}, &AssemblyOrigin::name).begin(), assemblies.end());
  return assemblies;
}

const AssemblyOrigin* find_assembly(std::span<const AssemblyOrigin> assemblies, std::string_view name) {
  const auto found = std::ranges::lower_bound(assemblies, name, std::less<>(), &AssemblyOrigin::name);
  return found != assemblies.end() && found->name == name ? &*found : nullptr;
}

}  // namespace heaproot
