#include "heapgraph/names.h"

namespace heaproot {
namespace {

std::string_view source_part(std::string_view name) {
  if (name.starts_with("CS$<>")) return "(outer closure)";
  if (!name.starts_with('<')) return name;
  const size_t close = name.rfind('>');
  if (close == std::string_view::npos) return name;
  if (name.ends_with("__this")) return "this";
  if (close > 1) {
    // A cached method group is "<0>__Method".
    const bool numbered = name[1] >= '0' && name[1] <= '9';
    return numbered ? "(cached delegate)" : name.substr(1, close - 1);
  }
  if (name.starts_with("<>3__")) return name.substr(5);
  if (name.starts_with("<>8__")) return "(closure)";
  if (name.starts_with("<>9")) return "(cached delegate)";
  if (name.starts_with("<>u__")) return "(awaiter)";
  if (name.starts_with("<>t__")) return "(builder)";
  if (name.starts_with("<>2__")) return "(current)";
  return "(temporary)";
}

}  // namespace

std::string source_field_name(std::string_view path) {
  std::string name;
  int depth = 0;
  size_t start = 0;
  for (size_t index = 0; index <= path.size(); ++index) {
    if (index < path.size()) depth += static_cast<int>(path[index] == '<') - static_cast<int>(path[index] == '>');
    if (index < path.size() && (path[index] != '.' || depth > 0)) continue;
    if (start > 0) name += '.';
    name += source_part(path.substr(start, index - start));
    start = index + 1;
  }
  return name;
}

std::string short_type_name(std::string_view name) {
  std::string shortened;
  size_t word_start = 0;
  // After "closure in" and the like comes a type and a method, and both stay.
  bool names_method = false;
  size_t previous_dot = std::string::npos;
  for (const char letter : name) {
    // A constructor's name starts with a dot: "closure in Shop.Cart..ctor".
    if (letter == '.' && shortened.size() > word_start && !shortened.ends_with('.')) {
      if (!names_method) {
        shortened.resize(word_start);
        continue;
      }
      if (previous_dot != std::string::npos) shortened.erase(word_start, previous_dot + 1 - word_start);
      previous_dot = shortened.size();
    }
    shortened += letter;
    if (letter == '<' || letter == ' ' || letter == '(') {
      const std::string_view word = std::string_view(shortened).substr(word_start);
      names_method = word == "in " || word == "async " || word == "iterator ";
      word_start = shortened.size();
      previous_dot = std::string::npos;
    }
  }
  return shortened;
}

std::string without_arguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) bare += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return bare;
}

}  // namespace heaproot
