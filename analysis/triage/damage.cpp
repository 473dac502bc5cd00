#include "analysis/triage/damage.h"

#include <algorithm>
#include <array>

namespace heaproot {
namespace {

struct KnownDamage {
  std::string_view warning_code;
  DamageKind kind;
};

/// Any other code is that of the error with which reading the heap failed.
constexpr auto kKnownDamage = std::to_array<KnownDamage>({
    {"gc_in_progress", DamageKind::CollectionUnderWay},
    {"missing_metadata", DamageKind::NamesLost},
    {"missing_names", DamageKind::NamesLost},
    {"missing_roots", DamageKind::RootsOrReferencesLost},
    {"missing_references", DamageKind::RootsOrReferencesLost},
    {"dangling_references", DamageKind::RootsOrReferencesLost},
    {"unreadable_heap", DamageKind::ObjectsLost},
    {"missing_segments", DamageKind::ObjectsLost},
    {"gcdump_capped", DamageKind::ObjectsLost},
    {"truncated", DamageKind::CutOff},
    {"salvaged", DamageKind::Salvaged},
});

}  // namespace

std::vector<DumpDamage> damage_of(const Warnings& warnings) {
  std::vector<DumpDamage> damage;
  for (const Warning& warning : warnings) {
    if (!warning.partial) continue;
    const auto known = std::ranges::find(kKnownDamage, warning.code, &KnownDamage::warning_code);
    damage.push_back({known == kKnownDamage.end() ? DamageKind::NoHeap : known->kind, warning});
  }
  return damage;
}

}  // namespace heaproot
