#include "analysis/sites/field_sites.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "analysis/sites/field_reach.h"
#include "analysis/sites/site_ranking.h"
#include "analysis/sites/verbs.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

// Scores, to which the fit of the types adds up to 40.
constexpr int kByVerb = 50;
constexpr int kByStore = 30;
/// A call to a library's object, or to one of the application's own, whose name says nothing.
constexpr int kByAnyCall = 20;
constexpr int kPerStepAway = 5;
/// A constructor runs once for each owner of the field.
constexpr int kInConstructor = 45;
/// A wrapper's caller goes before the wrapper only if it is one of several, and fits the types better.
constexpr int kOneOfSeveralCallers = 5;
constexpr int kOnlyCaller = 41;

constexpr size_t kMostCallsOfWrapper = 4;
constexpr int kDeepestWrappers = 3;

bool is_accessor(const Member& method) {
  return std::ranges::any_of(std::array{"add_", "remove_", "set_"},
                             [&](const char* prefix) { return method.name.starts_with(prefix); });
}

/// Whether only calls on it change what it holds: it neither evicts by itself nor hands out tokens that do.
bool is_plain_collection(const GrowthRoot& root) {
  return root.container.empty() && !root.is_known_holder &&
         (root.shape->is_plain_container() || root.shape == &shapes::kEvent || root.shape == &shapes::kQueue);
}

class FieldSiteFinder {
 public:
  FieldSiteFinder(ProgramCode& code, const GrowthRoot& root, FieldKey field)
      : code_(code), reach_(code, std::move(field)), grown_(root, code), is_plain_(is_plain_collection(root)) {
    // In a collection of collections, what is added to is got from the field first.
    const auto step = std::ranges::find(root.path, root.field, &PathStep::field);
    const bool is_nested = std::ranges::count(step, root.path.end(), StepKind::Content, &PathStep::kind) > 1;
    if (is_nested && root.containers > 1) expected_distance_ = 1;
  }

  CodeSites find() {
    for (const auto& [method, terms] : reach_.methods()) {
      const MethodFlow& flow = code_.flow_of(method);
      for (const FlowCall& call : flow.calls) examine(method, call, terms);
      for (const FlowStore& store : flow.stores) examine(method, store, terms);
      for (const Token token : flow.reflected)
        escapes_ = escapes_ || key_of(code_.member(method, token)) == reach_.field();
    }
    drop_guesses();
    add_callers_of_wrappers();
    const bool removes = std::ranges::count(found_, SiteAction::Removes, &SiteCandidate::action) > 0;
    CodeSites result{rank_sites(code_, std::move(found_))};
    result.nothing_removes =
        is_plain_ && !removes && !escapes_ && !result.sites.empty() && reach_.is_whole() && code_.is_whole();
    return result;
  }

 private:
  void add(SiteAction action, MethodId method, uint32_t offset, const Member* callee, int score) {
    const Member& self = code_.member_of(method);
    if (self.is_constructor() && self.type == reach_.field().type && grown_.weight_of(self.type) == 0)
      score -= kInConstructor;
    found_.push_back({action, method, offset, callee, score});
  }

  void examine(MethodId method, const FlowCall& call, const std::vector<Distance>& terms) {
    if (call.arguments.empty()) return;
    const Member& callee = code_.member(method, call.callee);
    const std::span<const TermId> others = std::span(call.arguments).subspan(1);
    const bool is_read = !code_.targets_of(method, call.callee).empty();
    const auto is_value = [&](TermId term) { return terms[term] == 0; };
    if (!is_read && !only_reads_arguments(callee) && std::ranges::any_of(others, is_value) && !is_swap(callee))
      escapes_ = true;
    const Distance distance = terms[call.arguments.front()];
    if (distance == kUnrelated) {
      // What is got from a library's object may be handed to another, along with what it is to keep.
      const auto is_related = [&](TermId term) { return terms[term] != kUnrelated; };
      if (!is_plain_ && !is_read && verb_of(callee) == Verb::Adds && std::ranges::any_of(others, is_related))
        add(SiteAction::Adds, method, call.offset, &callee, kByAnyCall + grown_.fit_of(code_, method, call.arguments));
      return;
    }
    // The value is followed into a method that was read, unless it is that method's own object.
    if (is_read && !callee.has_this && distance == 0) return;
    if (is_swap(callee)) return examine_swap(method, call, terms);
    const int fit = std::max(grown_.fit_of(code_, method, others),
                             callee.has_this && is_plain_ ? 0 : 3 * grown_.weight_of(callee.generic_arguments));
    const Verb verb = verb_of(callee);
    const int away = kPerStepAway * std::abs(distance - expected_distance_);
    const bool is_on_entry = is_plain_ && distance > expected_distance_;
    if (verb == Verb::Removes && (!is_on_entry || is_collection(callee))) {
      add(SiteAction::Removes, method, call.offset, &callee, kByVerb - away);
    } else if (verb == Verb::Adds && (!is_on_entry || is_collection(callee))) {
      add(SiteAction::Adds, method, call.offset, &callee, kByVerb - away + fit);
    } else if (verb == Verb::Unknown && !is_on_entry) {
      escapes_ = true;
      if (!is_plain_ && !callee.name.starts_with("set_"))
        add(SiteAction::Adds, method, call.offset, &callee, kByAnyCall - away + fit);
    }
  }

  static bool is_collection(const Member& callee) {
    return (callee.type.starts_with("System.Collections.") && callee.name != "Dispose") ||
           callee.type.starts_with("System.Threading.Channels.");
  }

  static bool is_swap(const Member& callee) { return callee.type == well_known::kInterlocked; }

  /// It stores its second argument. An event's accessors do that with what they have made of the old value.
  void examine_swap(MethodId method, const FlowCall& call, const std::vector<Distance>& terms) {
    if (terms[call.arguments.front()] == 0 && call.arguments.size() > 1)
      examine_new_value(method, call.offset, call.arguments[1], terms);
  }

  void examine(MethodId method, const FlowStore& store, const std::vector<Distance>& terms) {
    using enum FlowStore::Kind;
    const MethodFlow& flow = code_.flow_of(method);
    const bool is_null = flow.terms[store.value].kind == Term::Kind::Null;
    if ((store.kind == Field && key_of(code_.member(method, store.operand)) == reach_.field()) ||
        (store.kind == Indirect && terms[store.target] == 0)) {
      examine_new_value(method, store.offset, store.value, terms);
    } else if ((store.kind == Element && terms[store.target] <= expected_distance_) ||
               (store.kind == Indirect && flow.terms[store.target].kind == Term::Kind::Element &&
                terms[store.target] == 1)) {
      add(is_null ? SiteAction::Removes : SiteAction::Adds, method, store.offset, nullptr,
          kByVerb + grown_.fit_of(code_, method, {&store.value, 1}));
    }
    // Code that was not read may call an override, and may get the value out of an array or a library's field.
    const bool is_handed_out = store.kind == Element || store.kind == Indirect ||
                               (store.kind == Return && code_.is_virtual(method)) ||
                               (store.kind == Field && !code_.defines_type(code_.member(method, store.operand).type));
    if (is_handed_out && terms[store.value] == 0) escapes_ = true;
  }

  void examine_new_value(MethodId method, uint32_t offset, TermId value, const std::vector<Distance>& terms) {
    const MethodFlow& flow = code_.flow_of(method);
    const Member& self = code_.member_of(method);
    const int fit = grown_.fit_of(code_, method, {&value, 1});
    if (self.is_constructor() && grown_.weight_of(self.type) == 0) return;
    if (flow.terms[value].kind == Term::Kind::Null) return add(SiteAction::Removes, method, offset, nullptr, kByStore);
    const std::vector<TermId> sources = sources_of(flow, {&value, 1});
    const auto has_verb = [&](TermId source) {
      if (flow.terms[source].kind != Term::Kind::Result || terms[source] != 1) return false;
      const Verb verb = verb_of(code_.member(method, flow.calls[flow.terms[source].operand].callee));
      return verb == Verb::Adds || verb == Verb::Removes;
    };
    // `list = list.Add(x)` is a site by its call.
    if (std::ranges::any_of(sources, has_verb)) return;
    escapes_ = true;
    const bool keeps_old_value = std::ranges::any_of(sources, [&](TermId source) { return terms[source] == 0; });
    if (keeps_old_value || fit > 0 || !is_plain_)
      add(SiteAction::Adds, method, offset, nullptr,
          (keeps_old_value ? kByVerb : kByStore) + fit - (is_plain_ || keeps_old_value || fit > 0 ? 0 : kByAnyCall));
  }

  /// A call that has neither a telling name nor a fitting type is worth a look only if there is nothing better.
  void drop_guesses() {
    const auto is_guess = [](const SiteCandidate& site) {
      return site.action == SiteAction::Adds && site.score <= kByAnyCall;
    };
    const auto is_better = [&](const SiteCandidate& site) {
      return site.action == SiteAction::Adds && !is_guess(site);
    };
    if (std::ranges::any_of(found_, is_better)) std::erase_if(found_, is_guess);
  }

  bool is_wrapper(MethodId method) {
    const MethodFlow& flow = code_.flow_of(method);
    const auto counts = [&](const FlowCall& call) {
      return code_.member(method, call.callee).type != well_known::kMonitor;
    };
    return !code_.member_of(method).is_constructor() &&
           static_cast<size_t>(std::ranges::count_if(flow.calls, counts)) <= kMostCallsOfWrapper;
  }

  std::vector<std::pair<MethodId, const FlowCall*>> calls_of(MethodId method) {
    std::vector<std::pair<MethodId, const FlowCall*>> calls;
    for (const MethodId caller : code_.callers_of(method)) {
      const auto reached = reach_.methods().find(caller);
      const auto is_value = [&](TermId term) {
        return reached != reach_.methods().end() && reached->second[term] == 0;
      };
      for (const FlowCall& call : code_.flow_of(caller).calls) {
        // A helper may serve other collections too.
        const bool concerns_field = !reach_.is_helper(method) || std::ranges::any_of(call.arguments, is_value);
        if (concerns_field && caller != method && std::ranges::count(code_.targets_of(caller, call.callee), method) > 0)
          calls.emplace_back(caller, &call);
      }
    }
    return calls;
  }

  /// Keeps `site` unless it is in an accessor, and adds its method's callers to `next` if that is a wrapper.
  void lift(const SiteCandidate& site, int depth, std::set<std::pair<MethodId, SiteAction>>& lifted,
            std::vector<SiteCandidate>& next) {
    const Member& self = code_.member_of(site.method);
    const bool removes = site.action == SiteAction::Removes;
    const bool gives_way = is_accessor(self) || (reach_.is_helper(site.method) && is_wrapper(site.method));
    // A method that trims as it adds is called in order to add.
    const bool only_trims = removes && lifted.contains({site.method, SiteAction::Adds});
    const bool is_lifted =
        depth < kDeepestWrappers && (gives_way || (depth == 0 && !only_trims && is_wrapper(site.method)));
    const auto calls = is_lifted ? calls_of(site.method) : std::vector<std::pair<MethodId, const FlowCall*>>();
    // An accessor that removes may have callers that are not found: through an interface, or beyond these levels.
    if (removes && (code_.is_virtual(site.method) || !is_lifted)) escapes_ = true;
    if (!is_accessor(self)) found_.emplace_back(site).score -= gives_way && !calls.empty() ? kOnlyCaller : 0;
    if (!lifted.emplace(site.method, site.action).second) return;
    const int penalty = gives_way ? 0 : calls.size() > 1 ? kOneOfSeveralCallers : kOnlyCaller;
    for (const auto& [caller, call] : calls) {
      const auto arguments = std::span(call->arguments) | std::views::drop(self.has_this ? 1 : 0);
      const int fit = removes ? 0 : grown_.fit_of(code_, caller, arguments);
      next.push_back({site.action, caller, call->offset, &code_.member(caller, call->callee),
                      std::min(site.score, kByVerb) - penalty + fit});
    }
  }

  /// An accessor, and a helper that is handed the collection, give way to their callers. A short method keeps its
  /// place.
  void add_callers_of_wrappers() {
    std::vector<SiteCandidate> level = std::exchange(found_, {});
    for (int depth = 0; !level.empty(); ++depth) {
      std::vector<SiteCandidate> next;
      std::set<std::pair<MethodId, SiteAction>> lifted;
      std::ranges::stable_sort(level, {},
                               [](const SiteCandidate& site) { return std::pair(site.action, -site.score); });
      for (const SiteCandidate& site : level) lift(site, depth, lifted, next);
      level = std::move(next);
    }
  }

  ProgramCode& code_;
  FieldReach reach_;
  GrownTypes grown_;
  bool is_plain_;
  Distance expected_distance_ = 0;
  std::vector<SiteCandidate> found_;
  /// Whether something that was not understood may remove from the field.
  bool escapes_ = false;
};

}  // namespace

CodeSites find_field_sites(ProgramCode& code, const GrowthRoot& root) {
  const std::string type = without_arguments(root.field.declaring_type);
  // The rest of a dotted name leads into a struct.
  return FieldSiteFinder(code, root, {type, root.field.name.substr(0, root.field.name.find('.'))}).find();
}

}  // namespace heaproot
