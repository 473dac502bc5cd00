#include "analysis/sites/field_reach.h"

#include <algorithm>
#include <ranges>

#include "heapgraph/framework/well_known.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

constexpr size_t kMostTraces = 2000;
/// A value passes through a few locals at most.
constexpr int kMostPasses = 8;

Distance further(Distance distance) { return std::min<Distance>(distance + 1, kUnrelated); }

template <typename Key>
Distance distance_in(const std::map<Key, Distance>& distances, const Key& key) {
  const auto found = distances.find(key);
  return found != distances.end() ? found->second : kUnrelated;
}

/// Whether that is nearer than before.
template <typename Key>
bool lower(std::map<Key, Distance>& distances, const Key& key, Distance distance) {
  if (distance >= distance_in(distances, key)) return false;
  distances[key] = distance;
  return true;
}

/// The locals that get a value, by a store or as an `out` argument.
bool update_locals(const MethodFlow& flow, const std::vector<Distance>& terms, std::map<uint32_t, Distance>& locals) {
  bool changed = false;
  for (const FlowStore& store : flow.stores) {
    if (store.kind == FlowStore::Kind::Local && lower(locals, store.operand, terms[store.value])) changed = true;
  }
  for (const FlowCall& call : flow.calls) {
    for (const TermId argument : call.arguments | std::views::drop(1)) {
      const Term& term = flow.terms[argument];
      if (term.kind == Term::Kind::LocalAddress && lower(locals, term.operand, further(terms[call.arguments.front()])))
        changed = true;
    }
  }
  return changed;
}

}  // namespace

FieldKey key_of(const Member& field) { return {field.type, source_field_name(field.name)}; }

FieldReach::FieldReach(ProgramCode& code, FieldKey field) : code_(code), field_(std::move(field)) {
  reach_field(field_, 0);
  direct_users_ = pending_;
  for (size_t count = 0; !pending_.empty() && is_whole_; is_whole_ = ++count < kMostTraces)
    trace(pending_.extract(pending_.begin()).value());
}

void FieldReach::reach_field(const FieldKey& field, Distance distance) {
  if (!lower(fields_, field, distance)) return;
  for (const auto& [user, token] : code_.uses_of(field.name)) {
    if (code_.member(user, token).type == field.type) pending_.insert(user);
  }
}

void FieldReach::reach_parameter(MethodId method, size_t index) {
  if (parameters_[method].insert(index).second) pending_.insert(method);
}

void FieldReach::trace(MethodId method) {
  const MethodFlow& flow = code_.flow_of(method);
  std::vector<Distance> terms(flow.terms.size(), kUnrelated);
  std::map<uint32_t, Distance> locals;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    for (TermId term = 0; term < terms.size(); ++term)
      terms[term] = distance_of(method, flow.terms[term], terms, locals);
    if (!update_locals(flow, terms, locals)) break;
  }
  pass_on(method, terms);
  distances_[method] = std::move(terms);
}

Distance FieldReach::distance_of(MethodId method, const Term& term, const std::vector<Distance>& terms,
                                 const std::map<uint32_t, Distance>& locals) {
  using enum Term::Kind;
  switch (term.kind) {
    case Parameter: {
      const auto reached = parameters_.find(method);
      return reached != parameters_.end() && reached->second.contains(term.operand) ? 0 : kUnrelated;
    }
    case Local:
    case LocalAddress: return distance_in(locals, term.operand);
    case Field:
    case FieldAddress:
      return std::min(distance_in(fields_, key_of(code_.member(method, term.operand))), further(terms[term.first]));
    case Element: return further(terms[term.first]);
    case Either: return std::min(terms[term.first], terms[term.second]);
    case Result: return result_of(method, code_.flow_of(method).calls[term.operand], terms);
    default: return kUnrelated;
  }
}

Distance FieldReach::result_of(MethodId method, const FlowCall& call, const std::vector<Distance>& terms) {
  if (call.is_new) return kUnrelated;
  Distance distance = call.arguments.empty() ? kUnrelated : further(terms[call.arguments.front()]);
  // These two give the field's own value.
  const Member& callee = code_.member(method, call.callee);
  if (!call.arguments.empty() && (callee.type == well_known::kVolatile || callee.type == well_known::kInterlocked))
    distance = terms[call.arguments.front()];
  for (const MethodId target : code_.targets_of(method, call.callee))
    distance = std::min(distance, distance_in(results_, target));
  return distance;
}

void FieldReach::pass_on(MethodId method, const std::vector<Distance>& terms) {
  // What is got from a collection is mostly an entry, and following entries would lead through the whole program. So
  // they go on only in the variables of lambdas and async methods, and out of getters.
  const MethodFlow& flow = code_.flow_of(method);
  for (const FlowStore& store : flow.stores) {
    const Distance distance = terms[store.value];
    if (distance == kUnrelated) continue;
    if (store.kind == FlowStore::Kind::Field) {
      const Member& field = code_.member(method, store.operand);
      if (distance == 0 || is_closure(field.type) || is_async_method(field.type) || is_iterator(field.type))
        reach_field(key_of(field), distance);
    } else if (store.kind == FlowStore::Kind::Return && distance <= 1 && lower(results_, method, distance)) {
      pending_.merge(code_.callers_of(method));
    }
  }
  for (const FlowCall& call : flow.calls) {
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      if (terms[call.arguments[index]] != 0) continue;
      const std::vector<MethodId> targets = code_.targets_of(method, call.callee);
      // What a method does with its own object is a matter of that object's fields.
      if (index == 0 && code_.member(method, call.callee).has_this) continue;
      for (const MethodId target : targets) reach_parameter(target, index);
      if (targets.empty() && flow.terms[call.arguments[index]].kind == Term::Kind::FieldAddress)
        pass_to_lambdas(method, call);
    }
  }
}

/// `ImmutableInterlocked.Update(ref field, old => ...)` hands the value to its lambda.
void FieldReach::pass_to_lambdas(MethodId method, const FlowCall& call) {
  const MethodFlow& flow = code_.flow_of(method);
  for (const TermId source : sources_of(flow, call.arguments)) {
    if (flow.terms[source].kind != Term::Kind::Function) continue;
    for (const MethodId lambda : code_.targets_of(method, flow.terms[source].operand))
      reach_parameter(lambda, code_.member_of(lambda).has_this ? 1 : 0);
  }
}

}  // namespace heaproot
