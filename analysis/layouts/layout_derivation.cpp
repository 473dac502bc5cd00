#include "analysis/layouts/layout_derivation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "dumpreader/layouts/layout_rules.h"

namespace heaproot {
namespace {

/// Keys that have a rule and that the base's kind of runtime uses, but that the file did not give.
std::vector<std::string_view> keys_not_found(const DerivedLayout& derived) {
  static constexpr auto kPerModuleOnly = std::to_array<std::string_view>(
      {"ee_class.counts_position", "statics.domain_local_module", "statics.dynamic_classes", "statics.module_statics",
       "statics.module_index", "statics.dynamic_class_id", "statics.module_thread_statics"});
  static constexpr auto kPerTypeOnly = std::to_array<std::string_view>(
      {"method_table.auxiliary_data", "method_table.auxiliary_loader_module", "ee_class.instance_field_count",
       "ee_class.static_field_count", "statics.type_statics", "statics.thread_static_index",
       "statics.thread_static_arrays", "statics.collectible_thread_static_handles"});
  const bool is_per_type = derived.layout.statics.scheme == StaticsScheme::PerType;
  const auto unused = is_per_type ? std::span<const std::string_view>(kPerModuleOnly) : kPerTypeOnly;
  std::vector<std::string_view> keys;
  for (const LayoutKey& key : layout_keys()) {
    const bool has_rule = std::ranges::count(layout_rules(), key.name, &LayoutRule::key) > 0;
    if (has_rule && !derived.formulas.contains(key.name) && std::ranges::count(unused, key.name) == 0)
      keys.push_back(key.name);
  }
  return keys;
}

Result<DerivedLayout> derive_from_file(const std::string& path, const std::string& base_table) {
  const RuntimeLayout* base = nullptr;
  if (!base_table.empty()) {
    HR_TRY(named, layout_named(base_table));
    base = named;
  }
  HR_TRY(file, open_debug_file(path));
  auto derived = derive_layout(*file, base);
  if (derived) return derived;
  return fail(derived.error().code, fmt::format("{}: {}", path, derived.error().message),
              {{"Give the runtime's own symbols, with types: libcoreclr.so.dbg or coreclr.pdb.",
                "dotnet-symbol --symbols libcoreclr.so"}});
}

}  // namespace

Result<LayoutDerivation> derive_layout_from(const std::string& debug_file, const DerivationQuery& query) {
  HR_TRY(derived, derive_from_file(debug_file, query.base));
  derived.layout.major = query.major.value_or(derived.layout.major);
  LayoutDerivation derivation{.derived = derived, .changed_keys = differing_keys(derived.layout, *derived.base)};
  for (const LayoutKey& key : layout_keys()) {
    if (!derived.formulas.contains(key.name)) derivation.keys_from_base.push_back(key.name);
  }
  if (const std::vector<std::string_view> missing = keys_not_found(derived); !missing.empty()) {
    derivation.warnings.push_back(
        {"members_not_found",
         fmt::format("the file does not settle {}, whose values in {} may not hold for this build: {}",
                     format_count(missing.size(), "key"), layout_name(*derived.base), fmt::join(missing, ", "))});
  }
  return derivation;
}

}  // namespace heaproot
