// The kinds of evidence of whose code an assembly is, and their names.
#pragma once

#include <string_view>

#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Snapshots store these numbers, so new ones go at the end.
enum class OriginEvidence : uint8_t {
  None,
  AppOption,
  EntryAssembly,
  Host,
  HostedAssembly,
  Emitted,
  SharedFramework,
  DepsProject,
  DepsPackage,
  PackageCache,
  SameKey,
  MicrosoftKey,
  SameSourceRoot,
  SameName,
  OtherKey,
  KnownName,
  PdbBeside,
  OtherSourceRoot,
};
inline constexpr OriginEvidence kLastEvidence = OriginEvidence::OtherSourceRoot;

/// The spellings in JSON and SQL.
std::string_view origin_name(Origin origin);
std::string_view evidence_name(OriginEvidence evidence);

/// For people: "a project in the .deps.json".
std::string_view evidence_text(OriginEvidence evidence);

}  // namespace heaproot
