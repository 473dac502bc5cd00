#include "heapgraph/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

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

bool is_framework_name(std::string_view name) {
  constexpr std::array<std::string_view, 14> kFrameworks = {"System",
                                                            "mscorlib",
                                                            "netstandard",
                                                            "Internal",
                                                            "Microsoft.AspNetCore",
                                                            "Microsoft.CSharp",
                                                            "Microsoft.EntityFrameworkCore",
                                                            "Microsoft.Extensions",
                                                            "Microsoft.JSInterop",
                                                            "Microsoft.Maui",
                                                            "Microsoft.Net",
                                                            "Microsoft.VisualBasic",
                                                            "Microsoft.Win32",
                                                            "FSharp.Core"};
  return std::ranges::any_of(kFrameworks, [&](std::string_view framework) {
    return name.starts_with(framework) && (name.size() == framework.size() || name[framework.size()] == '.');
  });
}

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
    if (letter == '.' && shortened.size() > word_start) {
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

std::string short_field_name(std::string_view label) {
  const size_t dot = label.rfind('.');
  if (label.starts_with('[') && !label.starts_with("[value in ")) return std::string(label);
  if (dot == std::string_view::npos) return std::string(label);
  // A dotted field is the inside of a struct. Its parts start in lower case, and the names of types do not.
  size_t field = dot;
  while (field > 0) {
    const size_t before = label.find_last_of(".<> ", field - 1);
    const bool is_field = before != std::string_view::npos && label[before] == '.' &&
                          (label[before + 1] == '_' || label[before + 1] == '(' ||
                           (label[before + 1] >= 'a' && label[before + 1] <= 'z'));
    if (!is_field) break;
    field = before;
  }
  return short_type_name(label.substr(0, field)) + std::string(label.substr(field));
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

std::string link_label(const Link& link) {
  const std::string field = link.declaring_type + "." + source_field_name(link.field);
  switch (link.kind) {
    case LinkKind::Field: return link.field.empty() ? "[field]" : field;
    case LinkKind::Element: return link.path.empty() ? "[element]" : "[element]." + source_field_name(link.path);
    case LinkKind::Static: return "static " + field;
    case LinkKind::Dependent: return link.field.empty() ? "[dependent handle]" : fmt::format("[value in {}]", field);
    case LinkKind::LoaderAllocator: break;
  }
  return "[collectible type]";
}

std::string root_label(const Root& root) {
  if (root.kind == RootKind::Stack && root.thread_id != 0) return fmt::format("stack of thread {}", root.thread_id);
  if (root.declaring_type.empty()) return root.name;
  return fmt::format("{} {}.{}", root.kind == RootKind::ThreadStatic ? "thread static" : "static", root.declaring_type,
                     source_field_name(root.name));
}

}  // namespace heaproot
