// Decides whose code an assembly is, by comparing what is known of it with the application's main assembly. No other
// assembly has a say, so the answer stays the same as a process loads more. docs/application-code.md lists the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heapgraph/origin/deps_file.h"
#include "heapgraph/origin/evidence.h"

namespace heaproot {

/// All but the name may be missing.
struct AssemblyClues {
  std::string name;
  std::string path;
  bool is_emitted = false;
  /// "8.0.1.0".
  std::string version;
  /// Empty if it is unsigned, and absent if that is unknown.
  std::optional<std::string> public_key;
  /// The names of the assemblies that it refers to.
  std::vector<std::string> references;
  /// On the machine that built it.
  std::string pdb_path;
  bool has_pdb_beside = false;
};

class OriginClassifier {
 public:
  /// `program` names the entry assembly, if known. `loaded` is in the order of loading.
  explicit OriginClassifier(std::string program, std::span<const AssemblyClues> loaded = {});

  /// The entry assembly, or under a host, the assembly that it runs. Its name is empty if there is none.
  const AssemblyClues& main_assembly() const { return main_; }

  /// Takes `deps` as evidence if it is the main assembly's and agrees with those of `loaded` that lie beside that.
  bool accept_deps(DepsFile deps, std::span<const AssemblyClues> loaded);

  AssemblyOrigin classify(const AssemblyClues& assembly) const;
  /// Sorted by name. Of several with one name, the first counts.
  std::vector<AssemblyOrigin> classify_all(std::span<const AssemblyClues> loaded) const;

 private:
  std::optional<OriginEvidence> evidence_of_place(const AssemblyClues& assembly) const;
  OriginEvidence evidence_of_build(const AssemblyClues& assembly) const;

  std::string program_;
  AssemblyClues main_;
  /// What the names of the main assembly's siblings start with, in lower case and with a final dot.
  std::string family_;
  DepsFile deps_;
};

/// Null if `assemblies`, which are sorted, have no such name.
const AssemblyOrigin* find_assembly(std::span<const AssemblyOrigin> assemblies, std::string_view name);

}  // namespace heaproot
