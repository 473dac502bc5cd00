#include "heapgraph/origin/evidence.h"

#include <array>

namespace heaproot {
namespace {

struct EvidenceWords {
  std::string_view name;
  std::string_view text;
};

/// In the order of OriginEvidence.
constexpr auto kEvidenceWords = std::to_array<EvidenceWords>({
    {"none", "nothing marks it as a library"},
    {"app_option", "named by --app"},
    {"entry_assembly", "the entry assembly"},
    {"host", "a host that runs other code"},
    {"hosted_assembly", "what the host was started to run"},
    {"emitted", "generated at run time"},
    {"shared_framework", "in the shared framework's folder"},
    {"deps_project", "a project in the .deps.json"},
    {"deps_package", "a package in the .deps.json"},
    {"package_cache", "in the NuGet cache"},
    {"same_key", "signed with the main assembly's key"},
    {"microsoft_key", "signed with a key of Microsoft's"},
    {"same_source_root", "built in the main assembly's source tree"},
    {"same_name", "named like the main assembly"},
    {"other_key", "signed with a key that the main assembly lacks"},
    {"known_name", "a well-known name"},
    {"pdb_beside", "its PDB lies beside it"},
    {"other_source_root", "built in another source tree"},
});
static_assert(kEvidenceWords.size() == static_cast<size_t>(kLastEvidence) + 1);

}  // namespace

std::string_view origin_name(Origin origin) {
  if (origin == Origin::Application) return "application";
  return origin == Origin::Library ? "library" : "framework";
}

std::string_view evidence_name(OriginEvidence evidence) { return kEvidenceWords[static_cast<size_t>(evidence)].name; }
std::string_view evidence_text(OriginEvidence evidence) { return kEvidenceWords[static_cast<size_t>(evidence)].text; }

}  // namespace heaproot
