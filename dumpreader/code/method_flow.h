// Where the references in one method come from and go to. The order of statements is left out: a local stands for all
// that is ever stored in it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dumpreader/code/instructions.h"
#include "dumpreader/code/members.h"

namespace heaproot {

/// An index into `terms`. That of a value of which nothing is known is 0.
using TermId = uint32_t;

struct Term {
  enum class Kind : uint8_t {
    Unknown,
    Null,
    Parameter,
    Local,
    LocalAddress,
    Field,
    FieldAddress,
    Element,
    Function,
    Result,
    Either
  };

  Kind kind = Kind::Unknown;
  /// The index of a variable or a call, or the token of a field or a function.
  uint32_t operand = 0;
  /// The object of a field, the array of an element, or the two values that branches leave. They are earlier terms.
  TermId first = 0;
  TermId second = 0;
};

struct FlowCall {
  uint32_t offset = 0;
  Token callee = 0;
  bool is_new = false;
  /// With `this`, which for a new object is unknown.
  std::vector<TermId> arguments;
};

struct FlowStore {
  enum class Kind : uint8_t { Local, Field, Element, Indirect, Return };

  uint32_t offset = 0;
  Kind kind = Kind::Local;
  /// The index of a local, or the token of a field.
  uint32_t operand = 0;
  /// The object, the array or the address.
  TermId target = 0;
  TermId value = 0;
};

struct MethodFlow {
  std::vector<Term> terms = {Term()};
  std::vector<FlowCall> calls;
  std::vector<FlowStore> stores;
  /// Of the fields and methods that it hands to reflection.
  std::vector<Token> reflected;
};

/// `values` and the terms that they are made from, through locals, branches and the arguments of calls that are not
/// opaque. At most 64.
std::vector<TermId> sources_of(const MethodFlow& flow, std::span<const TermId> values,
                               const std::function<bool(const FlowCall&)>& is_opaque = {});

/// O(instructions). IL that makes no sense gives unknown values.
MethodFlow trace_flow(std::span<const IlInstruction> instructions, Members& members);

}  // namespace heaproot
