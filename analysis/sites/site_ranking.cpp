#include "analysis/sites/site_ranking.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

constexpr size_t kMostOfEachAction = 10;
/// A type with fewer new objects than a twentieth of the commonest is no entry, nor part of one.
constexpr int64_t kRareOneIn = 20;

std::string definition_in(std::string_view source_name) {
  const std::string name = without_arguments(source_name);
  return name.substr(0, name.find('['));
}

}  // namespace

GrownTypes::GrownTypes(const GrowthRoot& root, const ProgramCode& code) {
  const int64_t entries = root.entries.empty() ? 0 : change_of(root.entries);
  for (const TypeChange& type : root.types) {
    if (type.objects <= 0 || type.objects * kRareOneIn < entries) continue;
    const std::string name = definition_in(type.source_name);
    weights_[name] = code.defines_type(name) ? 8 : name.starts_with("System.") ? 2 : 4;
    // A library makes its nested classes behind the one that its callers know.
    if (!code.defines_type(name)) weights_.try_emplace(name.substr(0, name.find('+')), 1);
  }
  if (root.application_type && root.application_type->objects > 0)
    weights_[definition_in(root.application_type->source_name)] = kLeadWeight;
}

int GrownTypes::weight_of(std::string_view type) const {
  const auto found = weights_.find(type);
  return found != weights_.end() ? found->second : 0;
}

int GrownTypes::weight_of(const NamedTypes& types) const {
  int best = 0;
  for (const std::string_view type : types) best = std::max(best, weight_of(type));
  return best;
}

int GrownTypes::fit_of(ProgramCode& code, MethodId method, std::span<const TermId> values) const {
  constexpr int kMade = 4;
  constexpr int kPassed = 3;
  const MethodFlow& flow = code.flow_of(method);
  const Member& self = code.member_of(method);
  int best = 0;
  // If what is passed is wrapped in a class of the application that did not grow, it is not what piles up.
  const auto is_other_object = [&](const FlowCall& call) {
    const std::string_view type = code.member(method, call.callee).type;
    return call.is_new && code.defines_type(type) && weight_of(type) == 0;
  };
  for (const TermId source : sources_of(flow, values, is_other_object)) {
    const Term& term = flow.terms[source];
    int fit = 0;
    if (term.kind == Term::Kind::Result) {
      const FlowCall& call = flow.calls[term.operand];
      const Member& callee = code.member(method, call.callee);
      fit = call.is_new ? kMade * weight_of(callee.type)
                        : kPassed * std::max(weight_of(callee.result), weight_of(callee.generic_arguments));
    } else if (term.kind == Term::Kind::Function) {
      fit = kMade * weight_of(code.member(method, term.operand).type);
    } else if (term.kind == Term::Kind::Field) {
      fit = kPassed * weight_of(code.member(method, term.operand).result);
    } else if (term.kind == Term::Kind::Parameter && term.operand < self.argument_count()) {
      const bool is_this = self.has_this && term.operand == 0;
      fit = is_this ? kMade * weight_of(self.type)
                    : kPassed * weight_of(self.parameters[term.operand - (self.has_this ? 1 : 0)]);
    }
    best = std::max(best, fit);
  }
  return best;
}

std::vector<CodeSite> rank_sites(ProgramCode& code, std::vector<SiteCandidate> candidates) {
  std::ranges::sort(candidates, {}, [](const SiteCandidate& one) {
    return std::tuple(one.action, -one.score, one.method, one.il_offset);
  });
  std::vector<CodeSite> sites;
  std::map<SiteAction, size_t> counts;
  for (const SiteCandidate& candidate : candidates) {
    if (counts[candidate.action] == kMostOfEachAction) continue;
    CodeSite site{candidate.action, code.place_of(candidate.method, candidate.il_offset)};
    const auto is_same = [&](const CodeSite& other) {
      return other.action == site.action && other.place == site.place;
    };
    if (site.place.method.empty() || std::ranges::any_of(sites, is_same)) continue;
    if (candidate.callee != nullptr)
      site.call = printable(fmt::format("{}.{}", short_type_name(candidate.callee->type), candidate.callee->name));
    ++counts[site.action];
    sites.push_back(std::move(site));
  }
  return sites;
}

}  // namespace heaproot
