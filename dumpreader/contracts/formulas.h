// Works offsets out from a descriptor's numbers, and keeps track of what it does not have.
#pragma once

#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/contracts/descriptor.h"

namespace heaproot {

/// An offset that the readers take for granted, in bytes and pointers, because it has never been anything else.
struct FixedOffset {
  std::string_view formula;
  int bytes = 0;
  int pointers = 0;
};

class Formulas {
 public:
  Formulas(const ContractDescriptor& descriptor, unsigned pointer_size)
      : descriptor_(descriptor), pointer_size_(pointer_size) {}

  /// Words with spaces between: names, small numbers, + and -, and "," before each further offset of a chain.
  std::optional<LayoutValue> try_chain(std::string_view formula) const;
  /// These three note a fault if it is missing, out of range or not as expected. The first two then give 0.
  int offset(std::string_view formula);
  Address variable(std::string_view name);
  void expect(std::span<const FixedOffset> offsets);

  void note_fault(std::string_view what);
  /// A clause that names the first fault. Empty if there was none.
  const std::string& fault() const { return fault_; }

 private:
  const ContractDescriptor& descriptor_;
  unsigned pointer_size_;
  std::string fault_;
};

}  // namespace heaproot
