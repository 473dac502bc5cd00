#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
// For a table header such as `[!]`, toml++ 3.3 asserts that the name starts with a valid character, just before it
// reports that it does not. So its assertions are turned off, and NDEBUG, under which they become assumptions, is
// hidden.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "analysis/gate/budget.h"
#include "analysis/gate/saved_text.h"
#include "analysis/gate/toml_letters.h"
#include "analysis/type_pattern.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "base/typed_values.h"

namespace heaproot {
namespace {

constexpr Bytes kLargestBudget = 4 * kMiB;

struct LimitKey {
  std::string_view table;
  std::string_view name;
  Limit::Scope scope;
  Limit::Quantity quantity;
};

constexpr std::array kLimitKeys = [] {
  using enum Limit::Scope;
  using enum Limit::Quantity;
  return std::to_array<LimitKey>({{"", "max_growth", Total, Growth},
                                  {"", "max_growth_per_round", Total, GrowthPerRound},
                                  {"", "max_root_growth", EachRoot, Growth},
                                  {"", "max_sustained_growth", EachRoot, SustainedGrowth},
                                  {"root", "max_growth", Root, Growth},
                                  {"root", "max_growth_per_round", Root, GrowthPerRound},
                                  {"type", "max_growth", Type, Growth},
                                  {"type", "max_growth_per_round", Type, GrowthPerRound},
                                  {"type", "max_instances", Type, Instances},
                                  {"namespace", "max_growth", Namespace, Growth},
                                  {"namespace", "max_growth_per_round", Namespace, GrowthPerRound},
                                  {"namespace", "max_instances", Namespace, Instances}});
}();

std::vector<std::string> keys_of(std::string_view table) {
  std::vector<std::string> keys;
  if (table == "allow") return {"path", "reason", "max_growth", "max_growth_per_round"};
  if (!table.empty()) keys.emplace_back(table == "root" ? "path" : "name");
  for (const LimitKey& key : kLimitKeys) {
    if (key.table == table) keys.emplace_back(key.name);
  }
  if (table.empty()) keys.insert(keys.end(), {"no_live", "root", "type", "namespace", "allow"});
  return keys;
}

/// Puts quotes around the size in `max_growth = 10 MB`, which is not valid TOML but is what people write.
std::string with_sizes_quoted(const std::string& text) {
  std::string out;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); out += line + '\n') {
    const size_t key = line.find_first_not_of(" \t");
    const size_t equals = line.find('=');
    if (equals == std::string::npos || line.compare(key, 4, "max_") != 0) continue;
    const size_t start = line.find_first_not_of(" \t", equals + 1);
    if (start == std::string::npos || std::isdigit(static_cast<uint8_t>(line[start])) == 0) continue;
    const size_t end = line.find_last_not_of(" \t", line.find('#', start) - 1) + 1;
    if (line.find_first_not_of("0123456789_.", start) < end) line.insert(end, "'").insert(start, "'");
  }
  return out;
}

class BudgetReader {
 public:
  explicit BudgetReader(const std::string& file) : budget_{.file = file} {}

  Result<Budget> read(const std::string& text) {
    const toml::parse_result parsed = toml::parse(hide_letters_from_toml(text));
    if (!parsed) {
      const bool curly = contains(text, "“") || contains(text, "”");
      return problem(parsed.error().source().begin.line,
                     fmt::format("{}; text needs {}quotes, as in name = \"Shop.Order\"",
                                 restore_letters_from_toml(parsed.error().description()), curly ? "straight " : ""));
    }
    HR_CHECK(check_keys(parsed.table(), ""));
    HR_CHECK(add_limits(parsed.table(), "", ""));
    for (const toml::node* name : items_of(parsed.table(), "no_live")) {
      HR_TRY(type, text_of(*name, "no_live"));
      budget_.set({Limit::Scope::Type, Limit::Quantity::NoLive, type, 0, line_of(*name)});
    }
    for (const std::string_view name : {"root", "type", "namespace", "allow"}) {
      for (const toml::node* item : items_of(parsed.table(), name)) HR_CHECK(add_table(*item, name));
    }
    std::ranges::stable_sort(budget_.limits, {}, &Limit::line);
    return std::move(budget_);
  }

 private:
  static BudgetLine line_of(const toml::node& node) { return node.source().begin.line; }

  static std::optional<std::string> string_of(const toml::node& node) {
    if (!node.is_string()) return std::nullopt;
    return restore_letters_from_toml(node.as_string()->get());
  }

  /// One item need not be written as a list.
  static std::vector<const toml::node*> items_of(const toml::table& table, std::string_view key) {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node->as_array()) items.push_back(&item);
    return items;
  }

  tl::unexpected<Error> problem(BudgetLine line, const std::string& what) const {
    return fail(
        ErrorCode::Usage, fmt::format("{}, line {}: {}", budget_.file, line, what),
        {{"Correct that line, or draft a budget to start from.", "heaproot check BEFORE AFTER --write-budget FILE"}});
  }

  Status check_keys(const toml::table& table, std::string_view name) const {
    const std::vector<std::string> valid = keys_of(name);
    for (const auto& [key, value] : table) {
      const std::string typed = restore_letters_from_toml(key.str());
      if (std::ranges::count(valid, typed) > 0) continue;
      const std::vector<std::string> nearest = nearest_names(typed, valid, 1);
      std::string advice = nearest.empty() ? fmt::format("the keys here are {}", fmt::join(valid, ", "))
                                           : fmt::format("did you mean {}?", nearest.front());
      if (std::ranges::count(keys_of(""), typed) > 0) advice = "it belongs above the first [[table]]";
      return problem(key.source().begin.line, fmt::format("unknown key '{}'{}; {}", typed,
                                                          name.empty() ? "" : fmt::format(" in [[{}]]", name), advice));
    }
    return {};
  }

  Result<std::string> text_of(const toml::node& node, std::string_view key) const {
    std::string text = string_of(node).value_or("");
    if (text.find_first_not_of(" \t\n") != std::string::npos) return text;
    return problem(line_of(node), fmt::format("{} takes text in quotes, which must not be empty", key));
  }

  Result<std::string> required_text(const toml::table& table, std::string_view name, std::string_view key) const {
    if (const toml::node* node = table.get(key)) return text_of(*node, key);
    return problem(line_of(table), fmt::format("this [[{}]] lacks its {}", name, key));
  }

  Result<std::optional<uint64_t>> number_of(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (const auto whole = node->value_exact<int64_t>(); whole >= 0) return *whole;
    const auto text = string_of(*node);
    if (key == "max_instances") {
      if (const auto count = text ? parse_instances(*text) : std::nullopt) return count;
      return problem(line_of(*node), "max_instances takes a whole number of 0 or more, such as 100");
    }
    if (!text) return problem(line_of(*node), fmt::format("{} takes a size, such as \"500 KB\"", key));
    const Result<Bytes> size = parse_size(*text);
    if (!size) return problem(line_of(*node), size.error().message);
    return *size;
  }

  /// Returns how many limits the table sets.
  Result<size_t> add_limits(const toml::table& table, std::string_view name, const std::string& subject) {
    size_t count = 0;
    for (const LimitKey& key : kLimitKeys) {
      if (key.table != name) continue;
      HR_TRY(most, number_of(table, key.name));
      if (!most) continue;
      budget_.limits.push_back({key.scope, key.quantity, subject, *most, line_of(*table.get(key.name))});
      ++count;
    }
    return count;
  }

  Status add_table(const toml::node& node, std::string_view name) {
    const toml::table* table = node.as_table();
    if (table == nullptr)
      return problem(line_of(node), fmt::format("write each {0} as a table that starts with [[{0}]]", name));
    HR_CHECK(check_keys(*table, name));
    const std::vector<std::string> keys = keys_of(name);
    HR_TRY(subject, required_text(*table, name, keys.front()));
    if (name == "allow") {
      HR_TRY(reason, required_text(*table, name, "reason"));
      HR_TRY(growth, number_of(*table, "max_growth"));
      HR_TRY(per_round, number_of(*table, "max_growth_per_round"));
      budget_.allowances.push_back({subject, reason, growth, per_round, line_of(*table)});
      return {};
    }
    HR_TRY(count, add_limits(*table, name, subject));
    if (count > 0) return {};
    return problem(line_of(*table), fmt::format("this [[{}]] sets no limit; give it {}", name,
                                                fmt::join(keys.begin() + 1, keys.end(), " or ")));
  }

  Budget budget_;
};

}  // namespace

Result<Budget> parse_budget(std::string_view bytes, const std::string& file) {
  return BudgetReader(file).read(with_sizes_quoted(decode_saved_text(bytes)));
}

Result<Budget> read_budget_file(const std::string& path) {
  auto file = File::open(path);
  if (!file) return fail(ErrorCode::Usage, file.error().message);
  if (file->size() > kLargestBudget) {
    return fail(ErrorCode::Usage, fmt::format("{} has {}, so it is no budget file", path, format_bytes(file->size())));
  }
  std::vector<uint8_t> bytes(file->size());
  if (file->read(0, bytes) != bytes.size()) return fail(ErrorCode::Io, "cannot read " + path);
  return parse_budget(as_text(bytes), path);
}

}  // namespace heaproot
