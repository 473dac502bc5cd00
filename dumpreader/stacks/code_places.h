// Names the method and the statement at an address in managed code.
#pragma once

#include "dumpreader/stacks/code_map.h"
#include "dumpreader/stacks/thread_states.h"

namespace heaproot {

/// Its two names alone, which are empty if the metadata lacks them.
CodePlace name_method(const Metadata& metadata, uint32_t type_row, uint32_t method_row);

class CodePlaces {
 public:
  CodePlaces(CoreClrHeap& heap, CodeMap& code) : heap_(heap), code_(code) {}

  /// `position` is an address inside an instruction of `code`. Nothing for a stub that the runtime made.
  std::optional<CodePlace> at(const ManagedCode& code, Address position);
  /// For a method whose code is unknown. It has no line.
  std::optional<CodePlace> of_method(Address method_desc);
  /// The same for the address that a delegate calls, which is mostly a small stub rather than the method's code.
  std::optional<CodePlace> of_entry_point(Address entry);

 private:
  struct Method {
    CodePlace place;
    Address module = 0;
    /// 0 if it has no metadata.
    uint32_t row = 0;
  };

  std::vector<MaybeAddress> methods_of_stub(Address stub) const;
  std::optional<Method> read_method(Address method_desc);
  std::optional<uint32_t> il_offset(const ManagedCode& code, Address position);

  CoreClrHeap& heap_;
  CodeMap& code_;
};

}  // namespace heaproot
