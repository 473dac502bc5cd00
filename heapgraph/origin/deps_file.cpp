#include "heapgraph/origin/deps_file.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace heaproot {
namespace {

using nlohmann::json;

/// An empty object if `parent` has no such object.
const json& object_in(const json& parent, const std::string& key) {
  static const json kEmpty = json::object();
  const auto member = parent.find(key);
  return member != parent.end() && member->is_object() ? *member : kEmpty;
}

std::string text_in(const json& parent, const std::string& key) {
  const auto member = parent.find(key);
  return member != parent.end() && member->is_string() ? member->get<std::string>() : "";
}

void add_assemblies(const json& files, bool is_project, DepsFile& deps) {
  constexpr std::string_view kExtension = ".dll";
  for (const auto& [path, file] : files.items()) {
    const std::string name = ascii_lowercase(base_name(path));
    if (!name.ends_with(kExtension)) continue;
    deps.try_emplace(name.substr(0, name.size() - kExtension.size()),
                     Dependency{is_project, text_in(file, "assemblyVersion")});
  }
}

}  // namespace

std::optional<DepsFile> parse_deps_file(std::string_view text) {
  if (text.size() > kLargestDepsFile) return std::nullopt;
  const json root = json::parse(text, nullptr, false);
  const json& target = object_in(object_in(root, "targets"), text_in(object_in(root, "runtimeTarget"), "name"));
  DepsFile deps;
  for (const auto& [library, contents] : target.items()) {
    const std::string type = text_in(object_in(object_in(root, "libraries"), library), "type");
    if (type != "project" && type != "package" && type != "runtimepack") continue;
    for (const char* group : {"runtime", "runtimeTargets"})
      add_assemblies(object_in(contents, group), type == "project", deps);
  }
  return deps.empty() ? std::nullopt : std::optional(std::move(deps));
}

}  // namespace heaproot
