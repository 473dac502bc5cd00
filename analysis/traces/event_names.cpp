#include "analysis/traces/event_names.h"

#include <algorithm>
#include <vector>

namespace heaproot {
namespace {

/// The length of the "[]", "[,]" or "[*]" that `text` starts with, or 0.
size_t array_suffix_length(std::string_view text) {
  const size_t end = text.find_first_not_of(",*", 1);
  return text.starts_with('[') && end != std::string_view::npos && text[end] == ']' ? end + 1 : 0;
}

/// The length of the "<Main>" or "<<Main>$>" with which the compiler starts the names that it makes up.
size_t decoration_length(std::string_view text) {
  int depth = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    depth += static_cast<int>(text[index] == '<') - static_cast<int>(text[index] == '>');
    if (depth == 0) return index + 1;
  }
  return text.size();
}

struct TypeParts {
  std::string name;
  /// Those of the outer types too.
  std::string arguments;
  std::string suffix;

  std::string key() const { return name + (arguments.empty() ? "" : '<' + arguments + '>') + suffix; }
};

}  // namespace

std::string respell_event_name(std::string_view name) {
  std::string spelt;
  while (!name.empty()) {
    size_t length = array_suffix_length(name);
    if (length > 0) {
      spelt += name.substr(0, length);
    } else if (name[0] == '`') {
      length = std::min(name.find_first_not_of("0123456789", 1), name.size());
    } else if (name[0] == '[' || name[0] == ']') {
      spelt += name[0] == '[' ? '<' : '>';
    } else {
      spelt += name[0];
      if (name[0] == ',' && !name.starts_with(", ")) spelt += ' ';
    }
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return spelt;
}

std::string type_match_key(std::string_view name) {
  // Each level copies the keys of those within it, so depth costs quadratic time.
  constexpr size_t kDeepest = 64;
  std::vector<TypeParts> open(1);
  while (!name.empty()) {
    TypeParts& type = open.back();
    const char letter = name[0];
    size_t length = array_suffix_length(name);
    if (length > 0) {
      type.suffix += name.substr(0, length);
    } else if (letter == '<' && (type.name.empty() || type.name.ends_with('.') || open.size() == kDeepest)) {
      length = decoration_length(name);
      type.name += name.substr(0, length);
    } else if (letter == '<') {
      open.emplace_back();
    } else if ((letter == ',' || letter == '>') && open.size() > 1) {
      const std::string argument = type.key();
      open.pop_back();
      open.back().arguments += (open.back().arguments.empty() ? "" : ",") + argument;
      if (letter == ',') open.emplace_back();
    } else if (letter == '+') {
      type.name.clear();
    } else if (letter != ' ') {
      type.name += letter;
    }
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return open.front().key();
}

}  // namespace heaproot
