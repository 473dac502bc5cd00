#include "heapgraph/diff/holders.h"

#include <algorithm>
#include <numeric>

#include "heapgraph/diff/accumulation.h"
#include "heapgraph/diff/trend.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// A library keeps its entries in a collection that is a field or two beneath the one that the catalogue names.
constexpr size_t kMostStepsAboveAccumulation = 4;
/// Of the fields that were joined into one leak, the largest few are enough to know it by.
constexpr size_t kMostSources = 6;
constexpr int64_t kNegligibleOneIn = 10;

class HolderFinder {
 public:
  HolderFinder(const OwnershipTree& tree, std::span<const KnownHolder> rules, Blame& blame)
      : tree_(tree),
        rules_(rules),
        blame_(blame),
        accumulation_(tree, blame.locally_blamed, blame.subtree_bytes),
        change_(tree.paths.size()),
        joint_change_(tree.paths.size()) {
    for (OwnerPathId path = 0; path < change_.size(); ++path)
      change_[blame.locally_blamed[path]] += change_of(weight_of(tree.paths[path]));
    for (OwnerPathId path = 0; path < change_.size(); ++path) joint_change_[blame.blamed[path]] += change_[path];
  }

  void run() {
    std::map<OwnerPathId, std::vector<OwnerPathId>> sources;
    for (OwnerPathId path = 1; path < change_.size(); ++path) {
      if (change_[path] != 0) sources[blame_.blamed[path]].push_back(path);
    }
    std::vector<OwnerPathId> passed_to(change_.size());
    std::iota(passed_to.begin(), passed_to.end(), 0);
    std::map<OwnerPathId, int64_t> largest_change;
    // What grew comes first, so that what shrank beside it is known not to offset it.
    for (const bool grew : {true, false}) {
      for (auto& [blamed, joined] : sources) {
        if (grew != (joint_change_[blamed] > 0)) continue;
        std::ranges::stable_sort(joined, std::greater(), [&](OwnerPathId path) { return std::abs(change_[path]); });
        const int64_t change = std::abs(change_[joined.front()]);
        joined.resize(std::min(joined.size(), kMostSources));
        auto [named, holder] = find_holder(blamed, joined);
        if (named != blamed && would_hide_growth(blamed, named))
          std::tie(named, holder) = std::pair(blamed, recognise(blamed));
        if (named != blamed && grew) growth_passed_[named] += joint_change_[blamed];
        passed_to[blamed] = named;
        if (change <= largest_change[named]) continue;
        largest_change[named] = change;
        blame_.holders[named] = holder;
      }
    }
    pass_on(passed_to);
  }

 private:
  /// Whether one of the two grew, and the other shrank by enough to matter.
  bool would_hide_growth(OwnerPathId blamed, OwnerPathId named) {
    const auto [lower, higher] = std::minmax({joint_change_[blamed], joint_change_[named] + growth_passed_[named]});
    return higher > static_cast<int64_t>(kDefaultSustainedGrowth) && -lower > higher / kNegligibleOneIn;
  }

  bool is_applications(OwnerPathId path) const {
    return tree_.step_of(path).in_application && !tree_.step_of(path).field.empty();
  }

  /// Returns the path that is to be blamed in the end. `sources` are the fields that were joined into `blamed`.
  std::pair<OwnerPathId, Holder> find_holder(OwnerPathId blamed, const std::vector<OwnerPathId>& sources) {
    Holder holder{blamed};
    if (tree_.paths[blamed].pool != nullptr || tree_.paths[blamed].is_left_in_pool) return {blamed, holder};
    for (const OwnerPathId source : sources) {
      holder = recognise(source);
      // A field that only indexes the application's objects does not say what kind of leak they are.
      const bool counts = holder.known != nullptr && (source == blamed || !is_applications(blamed) ||
                                                      holder.known->naming == HolderNaming::Itself);
      if (counts) break;
      holder = {blamed};
    }
    if (holder.known != nullptr && holder.known->naming == HolderNaming::Itself) return {holder.source, holder};
    if (is_applications(blamed)) return {blamed, holder};

    for (const OwnerPathId source : holder.known != nullptr ? std::vector{holder.source} : sources) {
      auto owner = owners().owner_of(source, [&](const FieldName& user, bool is_only_user) {
        return (is_only_user && is_filled_by_users(source, holder.known)) ||
               piles_up_own_types(user.declaring_type, source);
      });
      if (!owner && holder.known != nullptr && holder.known->naming == HolderNaming::User) owner = field_above(source);
      const OwnerPathId field = owner ? blame_.blamed[tree_.nearest_field(owner->referrer)] : kTopPath;
      if (is_applications(field)) return {field, {source, holder.known, holder.known_at, owner}};
    }
    return {holder.source, holder};
  }

  bool is_filled_by_users(OwnerPathId source, const KnownHolder* known) const {
    if (known != nullptr) return known->naming == HolderNaming::User;
    const NameId type = tree_.paths[source].main_type();
    return tree_.step_of(source).is_service() && type != kNoName && tree_.types[type].container.family != Family::None;
  }

  /// The paths from the accumulation point up, for as long as the steps are one library's way of keeping its entries.
  std::vector<OwnerPathId> paths_of_holder(OwnerPathId point) const {
    std::vector<OwnerPathId> paths;
    for (OwnerPathId path = point; paths.size() <= kMostStepsAboveAccumulation && path != kTopPath;
         path = tree_.paths[path].parent) {
      const OwnerStep& step = tree_.step_of(path);
      const NameId type = tree_.paths[path].main_type();
      if (type == kNoName) break;
      paths.push_back(path);
      const bool is_users_content =
          step.kind == StepKind::Content && !known_family(tree_.types[type].container.family).is_building_block;
      if (step.in_application || is_users_content) break;
    }
    return paths;
  }

  Holder recognise(OwnerPathId source) const {
    struct Names {
      OwnerPathId path;
      std::string field;
      std::string type;
    };
    const OwnerPathId point = accumulation_.point_beneath(source);
    std::vector<Names> candidates;
    for (const OwnerPathId path : paths_of_holder(point)) {
      const FieldName& field = tree_.step_of(path).field;
      candidates.push_back({path, without_arguments(field.declaring_type) + "." + field.name,
                            without_arguments(tree_.types[tree_.paths[path].main_type()].source_name)});
    }
    for (const std::span<const KnownHolder> rows : {rules_, known_holders()}) {
      for (const KnownHolder& row : rows) {
        const auto match = std::ranges::find_if(candidates, [&](const Names& names) {
          return (row.field.empty() || matches_name(row.field, names.field)) &&
                 (row.type.empty() || matches_name(row.type, names.type));
        });
        if (match != candidates.end() && (row.holds.empty() || piles_up(row.holds, point)))
          return {source, &row, match->path};
      }
    }
    return {source};
  }

  /// A library's object that is there to be filled belongs to the field above it, even if the library has references of
  /// its own to it, such as to the mock that was called last.
  std::optional<OwningReference> field_above(OwnerPathId path) const {
    while (path != kTopPath && !is_applications(tree_.nearest_field(path))) path = tree_.paths[path].parent;
    return path == kTopPath ? std::nullopt : std::optional(OwningReference{path, path});
  }

  /// Whether closures, state machines or nested types of this class pile up, which shows that it does the filling.
  bool piles_up_own_types(const std::string& type, OwnerPathId source) const {
    const std::string name = without_arguments(type);
    const OwnerPathId point = accumulation_.point_beneath(source);
    return piles_up("* " + name + ".*", point) || piles_up(name + "+*", point);
  }

  bool piles_up(std::string_view pattern, OwnerPathId point) const {
    const auto [names, fresh] = piling_types_.try_emplace(point);
    for (const OwnerPathId path : fresh ? tree_.subtree(point) : std::vector<OwnerPathId>()) {
      for (const TypeShare& share : tree_.paths[path].types) {
        if (multiplied_share(share.count) > 0)
          names->second.insert(without_arguments(tree_.types[share.type].source_name));
      }
    }
    return std::ranges::any_of(names->second, [&](const std::string& name) { return matches_name(pattern, name); });
  }

  void pass_on(const std::vector<OwnerPathId>& passed_to) {
    // The application's field that is passed to may itself have been joined with a library's holder.
    const auto finally_blamed = [&](OwnerPathId path) {
      const OwnerPathId first = passed_to[path];
      return passed_to[first] != path ? passed_to[first] : first;
    };
    for (OwnerPathId& blamed : blame_.blamed) blamed = finally_blamed(blamed);
    for (auto& [blamed, others] : std::exchange(blame_.owners, {})) {
      const OwnerPathId named = finally_blamed(blamed);
      others.insert(blamed);
      for (const OwnerPathId other : others) {
        const bool is_renamed = other == blamed && named != blamed && is_applications(blamed);
        if (is_renamed || (other != blamed && other != named &&
                           !(is_applications(named) && blame_.blamed[other] == named && !is_applications(other))))
          blame_.owners[named].insert(other);
      }
    }
  }

  FieldOwners& owners() { return owners_ ? *owners_ : owners_.emplace(tree_); }

  const OwnershipTree& tree_;
  std::span<const KnownHolder> rules_;
  Blame& blame_;
  AccumulationFinder accumulation_;
  /// By locally blamed path.
  std::vector<int64_t> change_;
  /// By blamed path, before any is passed on.
  std::vector<int64_t> joint_change_;
  std::map<OwnerPathId, int64_t> growth_passed_;
  /// By accumulation point.
  mutable std::map<OwnerPathId, std::set<std::string>> piling_types_;
  std::optional<FieldOwners> owners_;
};

}  // namespace

void find_holders(const OwnershipTree& tree, std::span<const KnownHolder> rules, Blame& blame) {
  HolderFinder(tree, rules, blame).run();
}

}  // namespace heaproot
