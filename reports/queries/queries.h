// The questions that can be asked of heaps. Each returns data and prints nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis_options.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

struct QueryOptions : AnalysisOptions, ViewOptions {};

Result<Report> info_report(const std::string& path, const QueryOptions& options);

struct TypesQuery {
  enum class Order : uint8_t { Size, Count, Retained };

  /// Count garbage too, which needs no graph and gives no retained sizes.
  bool all = false;
  /// Empty for every type.
  std::string pattern;
  Order order = Order::Size;
};
Result<Report> types_report(const std::string& path, const TypesQuery& query, const QueryOptions& options);

struct DominatorsQuery {
  uint32_t depth = 12;
  /// Unless given, 0.5% of the live heap.
  std::optional<Bytes> smallest;
};
Result<Report> dominators_report(const std::string& path, const DominatorsQuery& query, const QueryOptions& options);

Result<Report> type_paths_report(const std::string& path, const std::string& pattern, const QueryOptions& options);
Result<Report> address_paths_report(const std::string& path, Address address, const QueryOptions& options);

Report processes_report(const QueryOptions& options);

/// `smallest`: unless given, 1 KB or 0.5% of all growth, whichever is more.
Result<Report> diff_report(const std::vector<std::string>& paths, std::optional<Bytes> smallest,
                           const QueryOptions& options);

}  // namespace heaproot
