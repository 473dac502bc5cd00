// One growth root, for programs and for people.
#pragma once

#include "heapgraph/diff/growth_diff.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// How many of a root's types its JSON lists.
inline constexpr size_t kTypesInJson = 20;

Json growth_root_json(const GrowthRoot& root);

/// `all_growth` is what its share is a share of; 0 for none. `more` are further lines to go before the advice.
Item growth_root_item(const GrowthRoot& root, int64_t all_growth, const ViewOptions& options,
                      std::span<const std::string> more = {});

/// "21.0 MB -> 35.2 MB -> 50.4 MB".
std::string format_series(const Series& series, std::string (*format)(uint64_t));

Jumps growth_root_jumps(const GrowthRoot& root);

}  // namespace heaproot
