#include "analysis/type_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/edit_distance.h"
#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

std::string normalise(std::string_view name) {
  std::string plain = ascii_lowercase(name);
  std::erase(plain, ' ');
  std::ranges::replace(plain, '+', '.');
  return plain;
}

std::string expand_word(const std::string& word) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 17> kKeywords = {{{"bool", "boolean"},
                                                                                        {"byte", "byte"},
                                                                                        {"sbyte", "sbyte"},
                                                                                        {"char", "char"},
                                                                                        {"short", "int16"},
                                                                                        {"ushort", "uint16"},
                                                                                        {"int", "int32"},
                                                                                        {"uint", "uint32"},
                                                                                        {"long", "int64"},
                                                                                        {"ulong", "uint64"},
                                                                                        {"float", "single"},
                                                                                        {"double", "double"},
                                                                                        {"decimal", "decimal"},
                                                                                        {"nint", "intptr"},
                                                                                        {"nuint", "uintptr"},
                                                                                        {"string", "string"},
                                                                                        {"object", "object"}}};
  const bool nullable = word.ends_with('?');
  std::string name = word.substr(0, word.size() - static_cast<size_t>(nullable));
  const auto* keyword = std::ranges::find(kKeywords, name, [](const auto& entry) { return entry.first; });
  if (keyword != kKeywords.end()) name = "system." + std::string(keyword->second);
  const bool is_class = name == "system.string" || name == "system.object";
  return nullable && !is_class ? "system.nullable<" + name + ">" : name;
}

std::string from_csharp(std::string_view text) {
  std::string rest = normalise(text);
  if (rest.starts_with("global::")) rest.erase(0, 8);
  // "List`1" and "Dictionary<,>" mean any arguments.
  for (size_t tick = rest.find('`'); tick != std::string::npos; tick = rest.find('`')) {
    rest.erase(tick, rest.find_first_not_of("0123456789", tick + 1) - tick);
  }
  if (const size_t open = rest.find('<'); open != std::string::npos && open > 0 && rest[open - 1] != '.') {
    const size_t close = rest.find_first_not_of(',', open + 1);
    if (close != std::string::npos && rest[close] == '>') rest.erase(open, close + 1 - open);
  }
  std::string pattern;
  for (size_t start = 0; start < rest.size();) {
    const size_t end = std::min(rest.find_first_of("<>,[]", start), rest.size());
    pattern += expand_word(rest.substr(start, end - start)) + rest.substr(end, 1);
    start = end + 1;
  }
  return pattern;
}

bool glob_matches(std::string_view pattern, std::string_view name) {
  // reached[i]: the pattern so far can match the first i letters of the name.
  std::vector<bool> reached(name.size() + 1);
  reached[0] = true;
  for (const char wanted : pattern) {
    std::vector<bool> next(reached.size());
    bool may_skip_namespace = false;
    bool any = false;
    for (size_t index = 0; index <= name.size(); ++index) {
      const char before = index == 0 ? '<' : name[index - 1];
      if (before == '<' || before == ',' || before == '>') may_skip_namespace = reached[index] && before != '>';
      const bool here = reached[index] || (may_skip_namespace && before == '.');
      any = any || here;
      if (wanted == '*') {
        next[index] = any;
      } else if (here && index < name.size() && name[index] == wanted) {
        next[index + 1] = true;
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

TypePattern::TypePattern(std::string_view text)
    : as_typed_(normalise(text)), pattern_(from_csharp(text)), has_arguments_(contains(pattern_, "<")) {
  for (size_t start = 0; start < pattern_.size();) {
    const size_t end = std::min(pattern_.find_first_of("*<>,[].", start), pattern_.size());
    if (end - start > longest_word_.size()) longest_word_ = pattern_.substr(start, end - start);
    start = end + 1;
  }
}

bool TypePattern::matches(std::string_view type_name) const {
  const std::string name = normalise(type_name);
  if (name == as_typed_) return true;
  if (!contains(name, longest_word_)) return false;
  return glob_matches(pattern_, name) || (!has_arguments_ && glob_matches(pattern_, without_arguments(name)));
}

bool TypePattern::matches(std::string_view type_name, std::string_view source_name) const {
  if (matches(type_name)) return true;
  if (!matches(source_name)) return false;
  if (contains(pattern_, "*")) return true;
  // "Cart.Save" names a method, and so its state machine. "Shop.Cart" names a class, and not its lambdas.
  if (is_lambda_holder(source_name)) return pattern_.starts_with("lambdas");
  return !(is_async_method(source_name) || is_closure(source_name) || is_iterator(source_name)) ||
         contains(pattern_, ".");
}

std::vector<std::string> nearest_names(std::string_view typed, const std::vector<std::string>& names, size_t count) {
  const auto simplest = [](std::string_view name) { return normalise(without_arguments(short_type_name(name))); };
  const std::string wanted = simplest(typed);
  std::vector<std::pair<size_t, std::string_view>> ranked;
  for (const std::string& name : names) {
    const std::string candidate = simplest(name);
    const size_t distance = edit_distance(wanted, candidate);
    if (distance <= 1 + wanted.size() / 4 || contains(candidate, wanted)) ranked.emplace_back(distance, name);
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::vector<std::string> nearest;
  for (size_t index = 0; index < std::min(count, ranked.size()); ++index) nearest.emplace_back(ranked[index].second);
  return nearest;
}

Warning no_type_matches(const std::string& pattern, const std::vector<std::string>& names) {
  const std::vector<std::string> nearest = nearest_names(pattern, names, 3);
  std::string message = fmt::format("no object has a type that matches '{}'", pattern);
  if (!nearest.empty()) message += fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
  return {"no_such_type", std::move(message), false};
}

}  // namespace heaproot
