// Fields of .NET that have other names in some runtimes. The catalogue knows each by its name in .NET 10.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "heapgraph/framework/well_known.h"

namespace heaproot {

struct RenamedField {
  std::string_view known;
  std::string_view actual;
};

/// Those of delegates: in .NET 11, in NativeAOT 9 and 10, and in NativeAOT 8.
inline constexpr auto kRenamedFields = std::to_array<RenamedField>({
    {well_known::kDelegateTarget, "_firstParameter"},
    {well_known::kDelegateTarget, "m_firstParameter"},
    {well_known::kDelegateInvocationList, "_helperObject"},
    {well_known::kDelegateInvocationList, "m_helperObject"},
    {"_invocationCount", "_extraData"},
    {"_invocationCount", "_extraFunctionPointerOrData"},
    {"_invocationCount", "m_extraFunctionPointerOrData"},
});

inline bool is_field(std::string_view actual, std::string_view known) {
  return actual == known || std::ranges::any_of(kRenamedFields, [&](const RenamedField& row) {
           return row.known == known && row.actual == actual;
         });
}

}  // namespace heaproot
