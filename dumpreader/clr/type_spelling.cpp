#include "dumpreader/clr/type_spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace heaproot {

size_t take_arity(std::string& name) {
  const size_t tick = name.rfind('`');
  if (tick == std::string::npos) return 0;
  size_t arity = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + tick + 1, end, arity).ptr != end || arity == 0) return 0;
  name.resize(tick);
  return arity;
}

std::string_view source_method(std::string_view name) {
  const size_t start = name.find_first_not_of('<');
  if (start == 0 || start == std::string_view::npos) return {};
  // A local function has a name of its own.
  if (const size_t local = name.find(">g__"), bar = name.find('|'); local < bar && bar != std::string_view::npos) {
    return name.substr(local + 4, bar - local - 4);
  }
  const std::string_view method = name.substr(start, name.find_first_of("<>", start) - start);
  return method.substr(method.rfind('-') + 1);  // An explicit implementation starts with its interface.
}

std::string_view method_of_lambdas(std::span<const std::string_view> methods) {
  for (const std::string_view method : methods) {
    if (method.starts_with('<')) return source_method(method.substr(0, method.find(">g__")));
  }
  return {};
}

std::optional<std::string> compiler_made_name(NestedNames parts, const CompilerMadeClues& clues) {
  const auto generated = std::ranges::find_if(parts, [](const std::string& part) { return part.starts_with('<'); });
  if (generated == parts.begin() || generated == parts.end()) return std::nullopt;
  const std::string owner = spell_instance({parts.begin(), generated}, {}, NameStyle::Runtime);
  const std::string& innermost = parts.back();
  if (innermost.starts_with("<>c__DisplayClass")) {
    const std::string_view method = clues.closure_method();
    return fmt::format("closure in {}{}{}", owner, method.empty() ? "" : ".", method);
  }
  if (innermost.starts_with("<>c")) return "lambdas of " + owner;
  const std::string_view method = source_method(innermost);
  if (method.empty() || !contains(innermost, ">d")) return std::nullopt;
  return fmt::format("{} {}.{}", clues.is_async() ? "async" : "iterator", owner, method);
}

std::string spell_instance(NestedNames parts, std::span<const std::string> arguments, NameStyle style) {
  // An async method's state machine lives in a box, which is the method's Task.
  if (style == NameStyle::Source && contains(parts.back(), "StateMachineBox`") && !arguments.empty() &&
      arguments.back().starts_with("async ")) {
    return arguments.back();
  }
  // Each nested name takes as many arguments as its arity says; the last takes those that remain.
  std::string name;
  for (std::string& part : parts) {
    const size_t arity = take_arity(part);
    const size_t count = &part == &parts.back() ? arguments.size() : std::min(arity, arguments.size());
    name += (name.empty() ? "" : "+") + part;
    if (count > 0) name += fmt::format("<{}>", fmt::join(arguments.first(count), ", "));
    arguments = arguments.subspan(count);
  }
  if (name.size() > kLongestName) name.replace(kLongestName, std::string::npos, "...");
  return name;
}

std::string spell_array_of(const std::string& element, uint32_t rank) {
  constexpr uint32_t kHighestRank = 32;
  if (rank == 0) return element + "[]";
  // The runtime writes one dimension with a lower bound as [*], which ClrMD takes for a generic argument.
  return rank == 1 ? element + "<*>"
                   : fmt::format("{}[{}]", element, std::string(std::min(rank, kHighestRank) - 1, ','));
}

}  // namespace heaproot
