#include "dumpreader/layouts/derive_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/split.h"
#include "dumpreader/layouts/layout_rules.h"

namespace heaproot {
namespace {

/// Evaluates the formulas of layout_rules.h.
class FormulaReader {
 public:
  FormulaReader(DebugFile& file, unsigned pointer_size) : file_(file), pointer_size_(pointer_size) {}

  std::optional<LayoutValue> value_of(std::string_view formula, bool is_list) {
    const std::vector<std::string_view> terms = split_at(formula, ' ');
    if (terms.front() == "if") return term(terms.back()) ? std::optional(LayoutValue{1}) : std::nullopt;
    if (terms.front() == "unless")
      return term(terms.back()) ? std::optional(LayoutValue(is_list ? 0 : 1)) : std::nullopt;
    LayoutValue sums;
    for (const std::string_view sum : split_at(formula, ',')) {
      sums.push_back(0);
      for (const std::string_view text : split_at(sum, ' ')) {
        const bool is_negative = text.starts_with('-');
        const auto number = term(text.substr(is_negative ? 1 : 0));
        if (!number) return std::nullopt;
        sums.back() += is_negative ? -*number : *number;
      }
    }
    return sums;
  }

  /// Whether a term has had several values since the last call.
  bool take_ambiguity() { return std::exchange(ambiguous_, false); }

 private:
  /// Far more than any real class needs. A damaged file may have a class derive from itself.
  static constexpr int kMostSteps = 1000;
  /// Keeps sums from overflowing.
  static constexpr Bytes kFarthestMember = kGiB;

  std::optional<int64_t> term(std::string_view text) {
    constexpr std::string_view kSizeOf = "sizeof(";
    if (text == "1") return 1;
    if (text == "pointer") return pointer_size_;
    const bool wants_size = text.starts_with(kSizeOf);
    if (wants_size) text = text.substr(kSizeOf.size(), text.size() - kSizeOf.size() - 1);
    const std::set<Bytes> values = measure(split_at(text, '.'), wants_size);
    ambiguous_ = ambiguous_ || values.size() > 1;
    if (values.size() != 1 || *values.begin() > kFarthestMember) return std::nullopt;
    return static_cast<int64_t>(*values.begin());
  }

  /// What each definition of the type `path` starts with says about the members that follow.
  std::set<Bytes> measure(const std::vector<std::string_view>& path, bool wants_size) {
    struct Place {
      std::string type;
      Bytes offset;
      size_t depth;
    };
    std::set<Bytes> values;
    std::vector<Place> pending = {{std::string(path.front()), 0, 1}};
    for (int steps = 0; !pending.empty() && steps < kMostSteps; ++steps) {
      const Place place = std::move(pending.back());
      pending.pop_back();
      for (const TypeRecord& record : file_.definitions_of(place.type)) {
        if (path.size() == 1) {
          values.insert(record.size);
          continue;
        }
        const auto own = std::ranges::find(record.members, path[place.depth], &TypeRecord::Member::name);
        if (own == record.members.end()) {
          for (const TypeRecord::Member& part : record.members) {
            if (part.name.empty()) pending.push_back({part.type, place.offset + part.offset, place.depth});
          }
        } else if (place.depth + 1 < path.size()) {
          pending.push_back({own->type, place.offset + own->offset, place.depth + 1});
        } else {
          values.insert(wants_size ? own->size.value_or(UINT64_MAX) : place.offset + own->offset);
        }
      }
    }
    return values;
  }

  DebugFile& file_;
  unsigned pointer_size_;
  bool ambiguous_ = false;
};

using DerivedValues = std::vector<std::pair<const LayoutKey*, LayoutValue>>;

const RuntimeLayout* nearest_table(const DebugFile::Facts& file, unsigned pointer_size, const DerivedValues& values) {
  const auto likeness = [&](const RuntimeLayout& table) {
    const auto agrees = [&](const auto& entry) { return entry.first->get(table) == entry.second; };
    return std::tuple(table.pointer_size == pointer_size, table.os == file.os, table.arch == file.arch,
                      std::ranges::count_if(values, agrees), table.major);
  };
  return &*std::ranges::max_element(known_layouts(), {}, likeness);
}

}  // namespace

Result<DerivedLayout> derive_layout(DebugFile& file, const RuntimeLayout* base) {
  const DebugFile::Facts& facts = file.facts();
  if (facts.arch == Arch::Other) return fail(ErrorCode::UnsupportedRuntime, "its architecture is none that is known");
  const unsigned pointer_size = pointer_size_of(facts.arch);
  FormulaReader reader(file, pointer_size);
  DerivedLayout derived;
  DerivedValues values;
  std::set<std::string_view> doubtful;
  for (const LayoutRule& rule : layout_rules()) {
    if (derived.formulas.contains(rule.key) || doubtful.contains(rule.key)) continue;
    const LayoutKey* key = layout_key_named(rule.key);
    const auto value = reader.value_of(rule.formula, key->is_list());
    if (reader.take_ambiguity() || (value && !key->set(derived.layout, *value))) {
      doubtful.insert(rule.key);
    } else if (value) {
      derived.formulas[rule.key] = rule.formula;
      values.emplace_back(key, *value);
    }
  }
  if (values.empty()) {
    return fail(ErrorCode::NoClr, facts.has_debug_info ? "its debug information has none of the runtime's types"
                                                       : "it has no debug information");
  }

  derived.base = base != nullptr ? base : nearest_table(facts, pointer_size, values);
  if (derived.base->pointer_size != pointer_size) {
    return fail(ErrorCode::UnsupportedRuntime,
                fmt::format("it is for {}, whose pointers are not of the size of those in {}", arch_name(facts.arch),
                            layout_name(*derived.base)));
  }
  derived.layout = *derived.base;
  derived.layout.os = facts.os;
  derived.layout.arch = facts.arch;
  for (const auto& [key, value] : values) key->set(derived.layout, value);
  return derived;
}

}  // namespace heaproot
