#include <fmt/format.h>

#include <algorithm>

#include "analysis/gate/rules.h"
#include "base/text.h"
#include "heapgraph/diff/subtree_sizes.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// About as many instances of one type as the stacks of a quiet process hold by accident.
constexpr int64_t kFewStaleWords = 8;

/// "async Shop.Cart.SaveAsync" and "closure in Shop.Cart.Add" are in the namespace Shop.
bool is_in_namespace(std::string_view type, const std::string& lowercase_prefix) {
  const std::string bare = without_arguments(type);
  return ascii_lowercase(bare.substr(bare.rfind(' ') + 1)).starts_with(lowercase_prefix);
}

/// The types that a limit is about.
class TypeChoice {
 public:
  explicit TypeChoice(const Limit& limit) : pattern_(limit.subject) {
    if (limit.scope != Limit::Scope::Namespace) return;
    namespace_ = ascii_lowercase(limit.subject.substr(0, limit.subject.find_last_not_of(".* ") + 1)) + ".";
  }

  bool has(std::string_view name) const {
    return namespace_ ? is_in_namespace(name, *namespace_) : pattern_.matches(name);
  }

  /// An instance of a subclass is an instance.
  bool has(const NamedType& type, const HeapSeries& series) const {
    if (namespace_ ? has(type.name) || has(type.source_name) : pattern_.matches(type.name, type.source_name))
      return true;
    const auto bases = series.base_types.find(type.name);
    return !namespace_ && bases != series.base_types.end() &&
           std::ranges::any_of(bases->second, [&](const std::string& base) { return has(base); });
  }

 private:
  TypePattern pattern_;
  std::optional<std::string> namespace_;
};

bool any_matches(const std::vector<std::string>& names, const auto& choice) {
  return std::ranges::any_of(names, [&](const std::string& name) { return choice(name); });
}

/// "Dictionary<int, Order[]>" names Dictionary, int and Order.
std::vector<std::string> named_definitions(const std::string& pattern) {
  std::string outer = without_arguments(pattern);
  std::vector<std::string> names = {outer.substr(0, outer.find_first_of("[?"))};
  for (size_t start = pattern.find('<'); start < pattern.size();) {
    const size_t end = std::min(pattern.find_first_of("<>,[]?", start + 1), pattern.size());
    std::string word = pattern.substr(start + 1, end - start - 1);
    std::erase(word, ' ');
    if (!word.empty() && pattern[start] != '>') names.push_back(std::move(word));
    start = end;
  }
  return names;
}

/// For a limit that no object matches, which a typo would cause too. False if the inputs cannot tell.
Result<bool> is_defined(const Limit& limit, const HeapSeries& series) {
  const DefinedTypes& defined = series.defined;
  const auto refuse = [&](const std::string& why) {
    return fail(ErrorCode::Usage,
                fmt::format("{}{}: {}", limit.line == 0 ? "" : fmt::format("line {} of the budget, ", limit.line),
                            limit.key(), why),
                {{"List the types that have instances.", "heaproot types INPUT --all --top 0"}});
  };
  const auto with_nearest = [](const std::string& typed, const std::vector<std::string>& names) {
    const std::vector<std::string> nearest = nearest_names(typed, names, 3);
    return nearest.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
  };
  if (limit.scope == Limit::Scope::Namespace) {
    const TypeChoice choice(limit);
    if (any_matches(defined.classes, [&](std::string_view name) { return choice.has(name); })) return true;
    if (!defined.whole) return false;
    std::vector<std::string> namespaces;
    for (const std::string& name : defined.classes) {
      if (!contains(name, " ") && contains(name, ".")) namespaces.push_back(name.substr(0, name.rfind('.')));
    }
    return refuse(fmt::format("no loaded assembly has the namespace '{}'{}", limit.subject,
                              with_nearest(limit.subject, namespaces)));
  }
  const std::vector<std::string> wanted = named_definitions(limit.subject);
  for (const std::string& name : wanted) {
    const auto matches = [pattern = TypePattern(name)](std::string_view type) { return pattern.matches(type); };
    if (any_matches(defined.classes, matches)) continue;
    if (any_matches(defined.interfaces, matches)) {
      if (&name != &wanted.front() || limit.subject.ends_with(']')) continue;
      return refuse(fmt::format(
          "'{}' is an interface, and no object has it as its type; name the classes that implement it", name));
    }
    if (!defined.whole) return false;
    return refuse(fmt::format("no loaded assembly defines a type that matches '{}'{}", name,
                              with_nearest(name, defined.classes)));
  }
  return true;
}

/// What the chosen types amount to in the owner paths that no allowance covers.
struct TypeSum {
  int64_t amount = 0;
  /// Of `amount`: instances that may only be waiting to be collected.
  int64_t transient = 0;
  /// Of `amount`, or beyond it: what a sample may have put on the wrong side of an allowance.
  uint64_t error = 0;
  int64_t largest = INT64_MIN;
  RetentionPath largest_path;
};

/// A stale word on a stack, or the wait for its finalizer, keeps an object for a while. Neither makes their number
/// grow.
bool may_be_transient(const HeapSeries& series, OwnerPathId owner, const TypeShare& share) {
  const OwnerStep& root = series.tree.root_of(owner);
  return !series.collected && (root.root_kind == RootKind::Stack || root.root_kind == RootKind::Finalizer) &&
         (share.count[0] == 0 || change_of(share.count) <= kFewStaleWords);
}

TypeSum sum_types(const Limit& limit, const HeapSeries& series, const std::vector<bool>& chosen,
                  AllowanceMatcher& allowances) {
  const OwnershipTree& tree = series.tree;
  TypeSum sum;
  for (OwnerPathId owner = 1; owner < tree.paths.size(); ++owner) {
    for (const TypeShare& share : tree.paths[owner].types) {
      if (!chosen[share.type]) continue;
      const int64_t amount = limit.counts_instances() ? static_cast<int64_t>(share.count[1]) : change_of(share.bytes);
      if (amount == 0) continue;
      RetentionPath path = tree.steps_to(owner);
      path.push_back(type_step(tree.types[share.type].source_name));
      const BeforeAfter doubtful = ends_of(tree.paths[owner], &Measure::doubtful_objects);
      if (doubtful != BeforeAfter{} && !allowances.uses.empty()) sum.error += std::abs(amount);
      if (const auto allowance = allowances.find(owner, path)) {
        allowances.uses[*allowance].used |= amount > 0;
        continue;
      }
      sum.amount += amount;
      const bool transient = limit.counts_instances() && may_be_transient(series, owner, share);
      if (transient) sum.transient += amount;
      // A certain survivor is the better example.
      if (const int64_t rank = transient ? 0 : amount; rank > sum.largest) {
        sum.largest = rank;
        sum.largest_path = std::move(path);
      }
    }
  }
  return sum;
}

/// The growth root that the path leads through, for its advice.
const GrowthRoot* root_on(const HeapSeries& series, const RetentionPath& path) {
  for (const GrowthRoot& root : series.diff.growth) {
    if (root.field.empty()) continue;
    PathStep start = root.path.front();
    start.method = path.front().method;
    if (start == path.front() && PathPattern(root.field.full()).matches(path)) return &root;
  }
  return nullptr;
}

}  // namespace

Result<Check> check_types(const Limit& limit, const HeapSeries& series, AllowanceMatcher& allowances) {
  const TypeChoice choice(limit);
  std::vector<bool> chosen;
  for (const NamedType& type : series.tree.types) chosen.push_back(choice.has(type, series));
  Check check = start_check(limit);
  Violation found{limit.subject, 0, check.budget, check.unit};
  if (std::ranges::count(chosen, true) == 0) {
    HR_TRY(defined, is_defined(limit, series));
    if (defined) return check;
    found.doubt = Doubt::TypeMayBeMistyped;
    check.violations.push_back(std::move(found));
    return check;
  }

  TypeSum sum = sum_types(limit, series, chosen, allowances);
  const size_t divisor = limit.quantity == Limit::Quantity::GrowthPerRound ? series.rounds() : 1;
  check.measured = found.measured = sum.amount / static_cast<int64_t>(divisor);
  found.error = sum.error / divisor;
  found.path = std::move(sum.largest_path);
  if (!found.path.empty()) found.root = root_on(series, found.path);
  if (sum.transient > 0 && static_cast<uint64_t>(sum.amount - sum.transient) <= limit.most) {
    found.doubt = Doubt::MayBeTransient;
  }
  add_if_over(check, std::move(found));
  return check;
}

}  // namespace heaproot
