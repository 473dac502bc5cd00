#include "heapgraph/builder/defined_types.h"

#include <set>

#include "base/text.h"

namespace heaproot {

DefinedTypes read_defined_types(ManagedHeap& heap) {
  std::set<std::string> classes;
  std::set<std::string> interfaces;
  bool whole = true;
  for (const Address module : heap.runtime.modules) {
    const Assembly& assembly = heap.assemblies.of(module);
    if (!assembly.metadata) {
      whole = whole && assembly.is_emitted;
      continue;
    }
    for (uint32_t row = 1; row <= assembly.metadata->row_counts()[Metadata::kTypeDef]; ++row) {
      const std::optional<std::string> name = source_definition_name(*assembly.metadata, row);
      if (!name) whole = false;
      // The compiler's other types have no name that anyone would type.
      if (!name || contains(*name, "<")) continue;
      (assembly.metadata->is_interface(row) ? interfaces : classes).insert(printable(*name));
    }
  }
  return {{classes.begin(), classes.end()}, {interfaces.begin(), interfaces.end()}, whole};
}

}  // namespace heaproot
