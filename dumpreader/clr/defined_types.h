#pragma once

#include <string>
#include <vector>

namespace heaproot {

/// What the loaded assemblies define, with or without instances: sorted source names without generic arguments.
struct DefinedTypes {
  /// Structs too.
  std::vector<std::string> classes;
  std::vector<std::string> interfaces;
  /// False if some are unknown.
  bool whole = false;
};

}  // namespace heaproot
