// What a damaged dump has lost, sorted by what the loss means for triage's conclusions.
#pragma once

#include <vector>

#include "base/result.h"

namespace heaproot {

enum class DamageKind : uint8_t {
  /// A collection was moving objects when the dump was taken.
  CollectionUnderWay,
  NamesLost,
  RootsOrReferencesLost,
  ObjectsLost,
  /// The end of the file is missing.
  CutOff,
  /// The runtime's variables are missing, so the heap was found by its shape.
  Salvaged,
  NoHeap,
};

struct DumpDamage {
  DamageKind kind;
  Warning warning;
};

/// One for each warning that makes an answer partial, in their order.
std::vector<DumpDamage> damage_of(const Warnings& warnings);

}  // namespace heaproot
