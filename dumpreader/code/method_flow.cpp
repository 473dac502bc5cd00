#include "dumpreader/code/method_flow.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_map>

namespace heaproot {
namespace {

/// Compilers keep a few values on the stack across a branch.
constexpr size_t kDeepestMerge = 32;

class FlowTracer {
 public:
  explicit FlowTracer(Members& members) : members_(members) {}

  MethodFlow trace(std::span<const IlInstruction> instructions) {
    for (const IlInstruction& instruction : instructions) {
      if (const auto arriving = at_targets_.extract(instruction.offset)) stack_ = merged(stack_, arriving.mapped());
      apply(instruction);
    }
    return std::move(flow_);
  }

 private:
  using Stack = std::vector<TermId>;

  TermId add(Term term) {
    flow_.terms.push_back(term);
    return static_cast<TermId>(flow_.terms.size() - 1);
  }

  /// A handler starts with its exception, which is unknown as is all that an empty stack gives.
  Stack pop(size_t count) {
    Stack values(count);
    for (TermId& value : std::views::reverse(values)) {
      if (stack_.empty()) break;
      value = stack_.back();
      stack_.pop_back();
    }
    return values;
  }

  Stack merged(const Stack& one, Stack other) {
    for (size_t index = 0; index < other.size() && one.size() == other.size(); ++index) {
      if (one[index] != other[index]) other[index] = add({Term::Kind::Either, 0, one[index], other[index]});
    }
    return other;
  }

  void call(const IlInstruction& instruction) {
    const Member& callee = members_.of(instruction.operand);
    const bool is_new = instruction.effect == IlEffect::New;
    if (instruction.effect == IlEffect::CallIndirect) pop(1);
    Stack arguments = pop(is_new ? callee.parameters.size() : callee.argument_count());
    if (is_new) arguments.insert(arguments.begin(), 0);
    if (is_new || callee.returns)
      stack_.push_back(add({Term::Kind::Result, static_cast<uint32_t>(flow_.calls.size())}));
    flow_.calls.push_back({instruction.offset, instruction.operand, is_new, std::move(arguments)});
  }

  void branch(const IlInstruction& instruction) {
    if (stack_.empty() || stack_.size() > kDeepestMerge) return;
    Stack& arriving = at_targets_[instruction.operand];
    arriving = merged(arriving, stack_);
  }

  void apply(const IlInstruction& instruction) {
    using enum IlEffect;
    const Stack taken = pop(instruction.pops);
    const TermId first = taken.empty() ? 0 : taken.front();
    const TermId last = taken.empty() ? 0 : taken.back();
    const auto push = [&](Term::Kind kind) { stack_.push_back(add({kind, instruction.operand, first})); };
    const auto store = [&](FlowStore::Kind kind, TermId target, TermId value) {
      flow_.stores.push_back({instruction.offset, kind, instruction.operand, target, value});
    };
    switch (instruction.effect) {
      case Keep:
      case Duplicate: stack_.insert(stack_.end(), instruction.pushes, first); break;
      case LoadNull: push(Term::Kind::Null); break;
      case LoadArgument: push(Term::Kind::Parameter); break;
      case LoadLocal: push(Term::Kind::Local); break;
      case LoadLocalAddress: push(Term::Kind::LocalAddress); break;
      case LoadField: push(Term::Kind::Field); break;
      case LoadFieldAddress: push(Term::Kind::FieldAddress); break;
      case LoadElement: push(Term::Kind::Element); break;
      case LoadFunction: push(Term::Kind::Function); break;
      case StoreLocal: store(FlowStore::Kind::Local, 0, last); break;
      case StoreField: store(FlowStore::Kind::Field, taken.size() > 1 ? first : 0, last); break;
      case StoreElement: store(FlowStore::Kind::Element, first, last); break;
      // `initobj` takes the address alone, and stores a default.
      case StoreIndirect:
        store(FlowStore::Kind::Indirect, first, taken.size() > 1 ? last : add({Term::Kind::Null}));
        break;
      case Return: store(FlowStore::Kind::Return, 0, last); break;
      case Call:
      case CallIndirect:
      case New: call(instruction); break;
      case Branch:
      case Jump: branch(instruction); break;
      case LoadToken: flow_.reflected.push_back(instruction.operand); [[fallthrough]];
      case End:
      case Other: stack_.insert(stack_.end(), instruction.pushes, 0); break;
    }
    if (instruction.effect == Jump || instruction.effect == End || instruction.effect == Return) stack_.clear();
  }

  Members& members_;
  MethodFlow flow_;
  Stack stack_;
  /// By offset: what forward branches bring there.
  std::unordered_map<uint32_t, Stack> at_targets_;
};

}  // namespace

std::vector<TermId> sources_of(const MethodFlow& flow, std::span<const TermId> values,
                               const std::function<bool(const FlowCall&)>& is_opaque) {
  constexpr size_t kMostSources = 64;
  std::vector<TermId> found;
  const auto add = [&](TermId term) {
    if (term != 0 && found.size() < kMostSources && std::ranges::count(found, term) == 0) found.push_back(term);
  };
  std::ranges::for_each(values, add);
  for (size_t next = 0; next < found.size();) {
    const Term& term = flow.terms[found[next++]];
    if (term.kind == Term::Kind::Either) std::ranges::for_each(std::array{term.first, term.second}, add);
    if (term.kind == Term::Kind::Result && !(is_opaque && is_opaque(flow.calls[term.operand])))
      std::ranges::for_each(flow.calls[term.operand].arguments, add);
    if (term.kind != Term::Kind::Local && term.kind != Term::Kind::LocalAddress) continue;
    for (const FlowStore& store : flow.stores) {
      if (store.kind == FlowStore::Kind::Local && store.operand == term.operand) add(store.value);
    }
  }
  return found;
}

MethodFlow trace_flow(std::span<const IlInstruction> instructions, Members& members) {
  return FlowTracer(members).trace(instructions);
}

}  // namespace heaproot
