#include "analysis/settings/rules_file.h"

#include <fmt/format.h>

#include <map>

#include "analysis/settings/saved_text.h"
#include "analysis/settings/toml_file.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

constexpr std::string_view kHolderTable = "holder";

Result<std::map<std::string, std::string>> read_holder(const TomlFile& file, const toml::node& node) {
  const std::vector<std::string> keys = {"field", "type", "holds", "name", "entry", "entries", "advice", "blame"};
  HR_TRY(table, file.as_table(node, kHolderTable));
  HR_CHECK(file.check_keys(*table, kHolderTable, keys, {}));
  std::map<std::string, std::string> values;
  for (const std::string& key : keys) {
    if (!table->contains(key) && key != "advice") continue;
    HR_TRY(text, file.required_text(*table, kHolderTable, key));
    values[key] = text;
  }
  if (!values.contains("field") && !values.contains("type"))
    return file.problem(TomlFile::line_of(node), "this [[holder]] needs a field or a type to be known by");
  const std::string& blame = values.try_emplace("blame", "owner").first->second;
  if (blame != "owner" && blame != "user" && blame != "itself")
    return file.problem(TomlFile::line_of(*table->get("blame")),
                        fmt::format("blame takes owner, user or itself, not '{}'", blame));
  return values;
}

}  // namespace

Status HolderRules::add(std::string_view bytes, const std::string& file) {
  const TomlFile toml(file, {"Each rule is a [[holder]] table with a field or a type, and advice.", ""});
  HR_TRY(top, toml.parse(decode_saved_text(bytes)));
  HR_CHECK(toml.check_keys(top, "", {std::string(kHolderTable)}, {}));
  for (const toml::node* node : TomlFile::items_of(top, kHolderTable)) {
    if (rows_.size() == kMostRules)
      return toml.problem(TomlFile::line_of(*node), fmt::format("there are more than {} rules", kMostRules));
    HR_TRY(values, read_holder(toml, *node));
    const auto keep = [&](std::string text) -> std::string_view { return texts_.emplace_back(std::move(text)); };
    const bool has_entry = values.contains("entry");
    const std::string entry = has_entry ? values["entry"] : "entry";
    const std::string entries = values.try_emplace("entries", has_entry ? entry + "s" : "entries").first->second;
    const HolderNaming naming = values["blame"] == "owner"  ? HolderNaming::Owner
                                : values["blame"] == "user" ? HolderNaming::User
                                                            : HolderNaming::Itself;
    rows_.push_back({keep(without_arguments(values["field"])),
                     keep(without_arguments(values["type"])),
                     keep(without_arguments(values["holds"])),
                     naming,
                     {"custom", keep(values.try_emplace("name", "known holder").first->second), keep(entry),
                      keep(entries), keep(values["advice"])}});
  }
  return {};
}

Result<std::shared_ptr<const HolderRules>> read_rules_files(const std::vector<std::string>& paths) {
  auto rules = std::make_shared<HolderRules>();
  for (const std::string& path : paths) {
    HR_TRY(bytes, read_settings_file(path, "rules file"));
    HR_CHECK(rules->add(bytes, path));
  }
  return rules;
}

}  // namespace heaproot
