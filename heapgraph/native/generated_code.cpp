#include "heapgraph/native/generated_code.h"

#include <cctype>

#include "base/text.h"
#include "heapgraph/framework/native_wrappers.h"
#include "heapgraph/native/named_counts.h"

namespace heaproot {
namespace {

/// The name of a module is among its first members.
constexpr int kModuleWordsSearched = 48;
constexpr size_t kLongestAssemblyName = 200;
/// So many names that each occur once are random, as Path.GetRandomFileName makes them.
constexpr size_t kManyLoneNames = 20;

/// Reads the name of an assembly that has no file. Its place in a Module differs between versions, and is learnt from
/// the assemblies whose names are known.
class ModuleNames {
 public:
  explicit ModuleNames(ManagedHeap& heap) : heap_(heap) {
    for (const Address module :
         std::span(heap.runtime.modules).first(std::min<size_t>(heap.runtime.modules.size(), 8))) {
      const std::string path = heap.assemblies.path_of(module);
      for (int word = 0; word < kModuleWordsSearched && !position_; ++word) {
        if (heap.memory.c_string(heap.memory.element(module, word), kLongestAssemblyName) + ".dll" == base_name(path))
          position_ = word;
      }
    }
  }

  std::string of(Address module) const {
    std::string name =
        position_ ? heap_.memory.c_string(heap_.memory.element(module, *position_), kLongestAssemblyName) : "";
    if (!name.empty()) return name;
    const Assembly& assembly = heap_.assemblies.of(module);
    return std::string(assembly.metadata ? assembly.metadata->assembly_name().value_or(assembly.name) : assembly.name);
  }

 private:
  ManagedHeap& heap_;
  std::optional<int> position_;
};

/// "Rule_17" and "Rule_3f2a9c" are both "Rule_*".
std::string without_serial(std::string name) {
  size_t start = name.find_first_of("0123456789");
  if (start == std::string::npos) return name;
  const size_t word = name.find_last_not_of("abcdefABCDEF", start == 0 ? 0 : start - 1);
  if (word == std::string::npos || std::isalnum(static_cast<uint8_t>(name[word])) == 0)
    start = std::min(start, word + 1);
  return name.substr(0, start) + "*";
}

}  // namespace

std::vector<NamedCount> count_generated_assemblies(ManagedHeap& heap) {
  const ModuleNames names(heap);
  NamedCounter by_name;
  std::map<std::string, uint64_t> files;
  for (const Address module : heap.runtime.modules) {
    if (const std::string path = heap.assemblies.path_of(module); !path.empty()) {
      if (++files[path] > 1) by_name.add("copies of " + printable(base_name(path)), 1);
    } else if (heap.runtime.module_path != heap.target.executable || heap.assemblies.of(module).is_emitted) {
      const std::string name = names.of(module);
      const CodeMaker* maker = maker_of_assembly(name);
      by_name.add(maker != nullptr ? std::string(maker->name) : printable(without_serial(name)), 1);
    }
  }
  std::vector<NamedCount> groups = by_name.largest_first(&NamedCount::count);
  if (groups.size() <= kManyLoneNames) return groups;
  NamedCounter folded;
  const uint64_t all = total_count(groups);
  for (const NamedCount& group : groups)
    folded.add(group.count * kManyLoneNames <= all ? "assemblies with various names" : group.name, group.count);
  return folded.largest_first(&NamedCount::count);
}

std::vector<NamedCount> count_generated_methods(std::span<const TypeInfo> types, std::span<const uint64_t> instances) {
  NamedCounter by_maker;
  for (size_t type = 0; type < types.size(); ++type) {
    const CodeMaker* maker = instances[type] > 0 ? maker_of_method(types[type].name) : nullptr;
    if (maker != nullptr) by_maker.add(std::string(maker->name), instances[type]);
  }
  return by_maker.largest_first(&NamedCount::count);
}

}  // namespace heaproot
