#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "analysis/gate/budget.h"
#include "analysis/settings/saved_text.h"
#include "analysis/settings/toml_file.h"
#include "base/typed_values.h"
#include "heapgraph/diff/signature.h"

namespace heaproot {
namespace {

struct LimitKey {
  std::string_view table;
  std::string_view name;
  Limit::Scope scope;
  Limit::Quantity quantity;
  Limit::Resource resource = Limit::Resource::Managed;
};

constexpr std::array kLimitKeys = [] {
  using enum Limit::Scope;
  using enum Limit::Quantity;
  using enum Limit::Resource;
  return std::to_array<LimitKey>({{"", "max_growth", Total, Growth},
                                  {"", "max_growth_per_round", Total, GrowthPerRound},
                                  {"", "max_root_growth", EachRoot, Growth},
                                  {"", "max_sustained_growth", EachRoot, SustainedGrowth},
                                  {"", "max_native_growth", Total, Growth, Native},
                                  {"", "max_native_growth_per_round", Total, GrowthPerRound, Native},
                                  {"", "max_sustained_native_growth", EachRoot, SustainedGrowth, Native},
                                  {"", "max_thread_growth", Total, Growth, Threads},
                                  {"", "max_thread_growth_per_round", Total, GrowthPerRound, Threads},
                                  {"", "max_sustained_thread_growth", EachRoot, SustainedGrowth, Threads},
                                  {"", "max_assembly_growth", Total, Growth, Assemblies},
                                  {"", "max_assembly_growth_per_round", Total, GrowthPerRound, Assemblies},
                                  {"", "max_sustained_assembly_growth", EachRoot, SustainedGrowth, Assemblies},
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
  if (table == "allow") {
    keys = {"path", "signature", "reason"};
    for (const auto& [key, member] : kAllowanceLimits) keys.emplace_back(key);
    return keys;
  }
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
  explicit BudgetReader(const std::string& file)
      : file_(file, {"Correct that line, or draft a budget to start from.",
                     "heaproot check BEFORE AFTER --write-budget FILE"}),
        budget_{.file = file} {}

  Result<Budget> read(const std::string& text) {
    HR_TRY(top, file_.parse(text));
    HR_CHECK(file_.check_keys(top, "", keys_of(""), keys_of("")));
    HR_CHECK(add_limits(top, "", ""));
    for (const toml::node* name : TomlFile::items_of(top, "no_live")) {
      HR_TRY(type, file_.text_of(*name, "no_live"));
      budget_.set({Limit::Scope::Type, Limit::Quantity::NoLive, type, 0, TomlFile::line_of(*name)});
    }
    for (const std::string_view name : {"root", "type", "namespace", "allow"}) {
      for (const toml::node* item : TomlFile::items_of(top, name)) HR_CHECK(add_table(*item, name));
    }
    std::ranges::stable_sort(budget_.limits, {}, &Limit::line);
    return std::move(budget_);
  }

 private:
  Result<std::optional<uint64_t>> number_of(const toml::table& table, std::string_view key, bool is_count) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    if (const auto whole = node->value_exact<int64_t>(); whole >= 0) return *whole;
    const auto text = TomlFile::string_of(*node);
    if (is_count) {
      if (const auto count = text ? parse_instances(*text) : std::nullopt) return count;
      return file_.problem(TomlFile::line_of(*node),
                           fmt::format("{} takes a whole number of 0 or more, such as 100", key));
    }
    if (!text) return file_.problem(TomlFile::line_of(*node), fmt::format("{} takes a size, such as \"500 KB\"", key));
    const Result<Bytes> size = parse_size(*text);
    if (!size) return file_.problem(TomlFile::line_of(*node), size.error().message);
    return *size;
  }

  /// Returns how many limits the table sets.
  Result<size_t> add_limits(const toml::table& table, std::string_view name, const std::string& subject) {
    size_t count = 0;
    for (const LimitKey& key : kLimitKeys) {
      if (key.table != name) continue;
      Limit limit{key.scope, key.quantity, subject, 0, 0, key.resource};
      HR_TRY(most, number_of(table, key.name, limit.is_count()));
      if (!most) continue;
      limit.most = *most;
      limit.line = TomlFile::line_of(*table.get(key.name));
      budget_.limits.push_back(std::move(limit));
      ++count;
    }
    return count;
  }

  Status add_allowance(const toml::table& table) {
    Allowance allowance{.line = TomlFile::line_of(table)};
    const bool by_signature = table.contains("signature");
    HR_TRY(subject, file_.required_text(table, "allow", by_signature ? "signature" : "path"));
    if (by_signature && table.contains("path"))
      return file_.problem(allowance.line, "this [[allow]] has both a path and a signature; keep one");
    if (by_signature && !is_signature(subject))
      return file_.problem(allowance.line, "a signature is the 16 hexadecimal digits that a growth root has in JSON");
    (by_signature ? allowance.signature : allowance.path) = subject;
    HR_TRY(reason, file_.required_text(table, "allow", "reason"));
    allowance.reason = reason;
    for (const auto& [key, member] : kAllowanceLimits) {
      HR_TRY(most, number_of(table, key, false));
      allowance.*member = most;
    }
    budget_.allowances.push_back(std::move(allowance));
    return {};
  }

  Status add_table(const toml::node& node, std::string_view name) {
    HR_TRY(table, file_.as_table(node, name));
    HR_CHECK(file_.check_keys(*table, name, keys_of(name), keys_of("")));
    if (name == "allow") return add_allowance(*table);
    const std::vector<std::string> keys = keys_of(name);
    HR_TRY(subject, file_.required_text(*table, name, keys.front()));
    HR_TRY(count, add_limits(*table, name, subject));
    if (count > 0) return {};
    return file_.problem(TomlFile::line_of(*table), fmt::format("this [[{}]] sets no limit; give it {}", name,
                                                                fmt::join(keys.begin() + 1, keys.end(), " or ")));
  }

  TomlFile file_;
  Budget budget_;
};

}  // namespace

Result<Budget> parse_budget(std::string_view bytes, const std::string& file) {
  return BudgetReader(file).read(with_sizes_quoted(decode_saved_text(bytes)));
}

Result<Budget> read_budget_file(const std::string& path) {
  HR_TRY(bytes, read_settings_file(path, "budget file"));
  return parse_budget(bytes, path);
}

}  // namespace heaproot
