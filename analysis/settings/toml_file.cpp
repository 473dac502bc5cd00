#include "analysis/settings/toml_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/settings/toml_letters.h"
#include "analysis/type_pattern.h"
#include "base/text.h"

namespace heaproot {

Result<toml::table> TomlFile::parse(const std::string& text) const {
  toml::parse_result parsed = toml::parse(hide_letters_from_toml(text));
  if (parsed) return std::move(parsed).table();
  const bool curly = contains(text, "“") || contains(text, "”");
  return problem(parsed.error().source().begin.line,
                 fmt::format("{}; text needs {}quotes, as in name = \"Shop.Order\"",
                             restore_letters_from_toml(parsed.error().description()), curly ? "straight " : ""));
}

std::optional<std::string> TomlFile::string_of(const toml::node& node) {
  if (!node.is_string()) return std::nullopt;
  return restore_letters_from_toml(node.as_string()->get());
}

std::vector<const toml::node*> TomlFile::items_of(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node->as_array()) items.push_back(&item);
  return items;
}

tl::unexpected<Error> TomlFile::problem(uint32_t line, const std::string& what) const {
  return fail(ErrorCode::Usage, fmt::format("{}, line {}: {}", name_, line, what), {hint_});
}

Status TomlFile::check_keys(const toml::table& table, std::string_view name, const std::vector<std::string>& valid,
                            const std::vector<std::string>& top_keys) const {
  for (const auto& [key, value] : table) {
    const std::string typed = restore_letters_from_toml(key.str());
    if (std::ranges::count(valid, typed) > 0) continue;
    const std::vector<std::string> nearest = nearest_names(typed, valid, 1);
    std::string advice = nearest.empty() ? fmt::format("the keys here are {}", fmt::join(valid, ", "))
                                         : fmt::format("did you mean {}?", nearest.front());
    if (std::ranges::count(top_keys, typed) > 0) advice = "it belongs above the first [[table]]";
    return problem(key.source().begin.line, fmt::format("unknown key '{}'{}; {}", typed,
                                                        name.empty() ? "" : fmt::format(" in [[{}]]", name), advice));
  }
  return {};
}

Result<const toml::table*> TomlFile::as_table(const toml::node& node, std::string_view name) const {
  if (node.is_table()) return node.as_table();
  return problem(line_of(node), fmt::format("write each {0} as a table that starts with [[{0}]]", name));
}

Result<std::string> TomlFile::text_of(const toml::node& node, std::string_view key) const {
  std::string text = string_of(node).value_or("");
  if (text.find_first_not_of(" \t\n") != std::string::npos) return text;
  return problem(line_of(node), fmt::format("{} takes text in quotes, which must not be empty", key));
}

Result<std::string> TomlFile::required_text(const toml::table& table, std::string_view name,
                                            std::string_view key) const {
  if (const toml::node* node = table.get(key)) return text_of(*node, key);
  return problem(line_of(table), fmt::format("this [[{}]] lacks its {}", name, key));
}

}  // namespace heaproot
