#include "dumpreader/contracts/formulas.h"

#include <fmt/core.h>

#include <charconv>

#include "base/split.h"

namespace heaproot {

std::optional<LayoutValue> Formulas::try_chain(std::string_view formula) const {
  constexpr uint64_t kLargestTerm = 1 << 20;
  LayoutValue chain = {0};
  int64_t sign = 1;
  for (const std::string_view word : split_at(formula, ' ')) {
    uint64_t term = 0;
    if (word == "+" || word == "-" || word == ",") {
      sign = word == "-" ? -1 : 1;
      if (word == ",") chain.push_back(0);
    } else if (const auto known = descriptor_.numbers.find(word); known != descriptor_.numbers.end()) {
      term = known->second;
    } else if (std::from_chars(word.data(), word.data() + word.size(), term).ec != std::errc()) {
      return std::nullopt;
    }
    if (term > kLargestTerm) return std::nullopt;
    chain.back() += sign * static_cast<int64_t>(term);
  }
  return chain;
}

void Formulas::note_fault(std::string_view what) {
  if (fault_.empty()) fault_ = fmt::format("its contract descriptor has no usable {}", what);
}

int Formulas::offset(std::string_view formula) {
  const std::optional<LayoutValue> chain = try_chain(formula);
  if (!chain) note_fault(formula);
  return chain ? static_cast<int>(chain->front()) : 0;
}

Address Formulas::variable(std::string_view name) {
  const auto found = descriptor_.variables.find(name);
  if (found == descriptor_.variables.end()) note_fault(name);
  return found != descriptor_.variables.end() ? found->second : 0;
}

void Formulas::expect(std::span<const FixedOffset> offsets) {
  for (const FixedOffset& fixed : offsets) {
    const int expected = fixed.bytes + fixed.pointers * static_cast<int>(pointer_size_);
    if (const int found = offset(fixed.formula); found != expected && fault_.empty())
      fault_ = fmt::format("its {} is {}, and heaproot knows only {}", fixed.formula, found, expected);
  }
}

}  // namespace heaproot
