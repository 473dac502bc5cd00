#include "heapgraph/native/generated_code.h"

#include <cctype>

#include "base/text.h"
#include "heapgraph/framework/native_wrappers.h"
#include "heapgraph/native/named_counts.h"

namespace heaproot {
namespace {

/// So many names that each occur once are random, as Path.GetRandomFileName makes them.
constexpr size_t kManyLoneNames = 20;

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
  NamedCounter by_name;
  std::map<std::string, uint64_t> files;
  for (const LoadedAssembly& assembly : heap.loaded_assemblies()) {
    if (!assembly.path.empty() && ++files[assembly.path] > 1)
      by_name.add("copies of " + printable(base_name(assembly.path)), 1);
  }
  for (const std::string& name : heap.names_of_generated_assemblies()) {
    const CodeMaker* maker = maker_of_assembly(name);
    by_name.add(maker != nullptr ? std::string(maker->name) : printable(without_serial(name)), 1);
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
