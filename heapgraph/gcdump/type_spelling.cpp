#include "heapgraph/gcdump/type_spelling.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"

namespace heaproot::gcdump {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// CoreCLR's events give a nested type its own name alone, and Mono's join it to the outer one with a dot.
std::string with_outer_type(std::string name, std::string_view assembly) {
  const std::string_view stem = std::string_view(name).substr(0, name.find_first_of("<["));
  for (const KnownContainer& outer : known_containers()) {
    for (const NestedType& nested : outer.nested) {
      if (!stem.ends_with(nested.name)) continue;
      const bool matches =
          stem == nested.name ? assembly == nested.assembly : stem == fmt::format("{}.{}", outer.name, nested.name);
      if (!matches || generic_arguments(name).size() != nested.arity) continue;
      const size_t end = nested.arity == 0 ? stem.size() : name.rfind('>') + 1;
      return fmt::format("{}{}+{}{}", outer.name, name.substr(stem.size(), end - stem.size()), nested.name,
                         name.substr(end));
    }
  }
  return name;
}

/// "Byte[] (Bytes > 1K)", and PerfView's "Byte[] (Bytes > 10K,NoPtrs,ElemSize=1)".
std::string_view without_bucket(std::string_view name) {
  for (const std::string_view start : {" (Bytes > ", " (NoPtrs", " (Ptrs"}) {
    if (name.ends_with(')')) name = name.substr(0, name.find(start));
  }
  return name;
}

/// The names of COM wrappers hold an address or a count, which would make a type of each.
std::string wrapper_name(std::string_view name) {
  if (const size_t type = name.find(" for type "); name.starts_with("[CCW 0x") && type != kNowhere)
    return fmt::format("[CCW for{}", name.substr(type + std::string_view(" for type").size()));
  const size_t count = name.find(" RefCnt: ");
  return count == kNowhere ? std::string(name) : fmt::format("{}]", name.substr(0, count));
}

bool is_delegate(const std::string& name, int32_t size, bool is_64_bit) {
  const std::string bare = without_arguments(name);
  if (std::ranges::count(well_known::kGeneralDelegates, bare) > 0 || bare.ends_with("EventHandler")) return true;
  // Classes have these names too, but seldom a delegate's eight words.
  return size == (is_64_bit ? 64 : 32) &&
         (bare.ends_with("Callback") || bare.ends_with("Delegate") || bare.ends_with("Handler"));
}

/// "async Shop.Cart.SaveAsync" for the box of "Shop.Cart+<SaveAsync>d__4", or else nothing.
std::optional<std::string> async_name(std::string_view name) {
  if (!contains(name, "AsyncStateMachineBox<") || !without_arguments(name).ends_with("StateMachineBox"))
    return std::nullopt;
  const size_t end = name.rfind(">d__");
  const size_t method = name.rfind("+<", end);
  if (end == kNowhere || method == kNowhere) return std::nullopt;
  const size_t type = name.find_last_of(" <", method) + 1;
  return fmt::format("async {}.{}", name.substr(type, method - type), name.substr(method + 2, end - method - 2));
}

}  // namespace

// The collectors turn every bracket into an angle bracket, and then every "<>" back into "[]".
std::string respell(std::string_view name) {
  name = without_bucket(name);
  if (name.starts_with("[CCW") || name.starts_with("[RCW")) return wrapper_name(name);
  std::string spelt;
  while (!name.empty()) {
    const bool starts_part = spelt.empty() || contains(".+< ", std::string_view(&spelt.back(), 1));
    const bool opens = name[0] == '<' || name[0] == '[';
    size_t length = 1;
    if (name.starts_with("[]") && starts_part) {
      spelt += "<>";
      length = 2;
    } else if (opens && name.substr(1).starts_with(',')) {
      const size_t commas = std::min(name.find_first_not_of(',', 1), name.size()) - 1;
      spelt += fmt::format("[{}]", name.substr(1, commas));
      length = commas + 2;
    } else if (name[0] == '`') {
      length = name.find_first_not_of("0123456789", 1);
    } else {
      spelt += name[0];
      if (name[0] == ',' && !name.starts_with(", ")) spelt += ' ';
    }
    name.remove_prefix(std::min(length, name.size()));
  }
  return spelt;
}

std::vector<std::string_view> generic_arguments(std::string_view name) {
  std::vector<std::string_view> arguments;
  int depth = 0;
  size_t start = 0;
  for (size_t index = name.find('<'); index < name.size(); ++index) {
    const char letter = name[index];
    if ((letter == '<' || letter == '[') && ++depth == 1) start = index + 1;
    if (letter == '>' || letter == ']') --depth;
    if (depth == 0 || (depth == 1 && letter == ',')) {
      arguments.push_back(name.substr(start, index - start));
      start = index + (name.substr(index).starts_with(", ") ? 2 : 1);
    }
    if (depth == 0) break;
  }
  return arguments;
}

std::string assembly_of(std::string_view module) {
  if (module.starts_with("Module(0x")) return {};
  std::string_view name = base_name(module);
  for (const std::string_view extension : {".dll", ".exe", ".ni"}) {
    if (ascii_lowercase(name).ends_with(extension)) name.remove_suffix(extension.size());
  }
  return std::string(name);
}

TypeInfo describe_type(const HeapDump& dump, const NodeType& type) {
  TypeInfo info{.assembly = assembly_of(type.module)};
  info.name = dump.tool == kOwnTool ? type.name : with_outer_type(respell(type.name), info.assembly);
  if (info.name.empty()) info.name = "(unnamed type)";
  const auto method = async_name(info.name);
  info.source_name = method.value_or(info.name);
  info.is_array = info.name.ends_with("[]") || info.name.ends_with(",]");
  if (method) info.base_types = {std::string(well_known::kTask)};
  if (is_delegate(info.name, type.size, dump.is_64_bit)) info.base_types = {std::string(well_known::kDelegate)};
  return info;
}

}  // namespace heaproot::gcdump
