// Several paths as one graph.
#pragma once

#include <map>

#include "heapgraph/path_step.h"
#include "reports/figure.h"
#include "reports/view_options.h"

namespace heaproot {

class PathMerger {
 public:
  /// More would not fit side by side.
  static constexpr uint32_t kMostPaths = 10;

  explicit PathMerger(std::string title) : figure_{std::move(title)} {}

  /// Says whether there is room for another.
  bool start_path();
  /// Steps with the same key are one node. The keys must be such that no cycle arises.
  void add_step(const std::string& key, GraphFigure::Node node);
  /// A whole path that ends with a type. It shares its start with those that start alike, and its end by name.
  void add_path(const RetentionPath& path, const std::string& amount, const ViewOptions& options);

  GraphFigure take() { return std::move(figure_); }

 private:
  GraphFigure figure_;
  std::map<std::string, uint32_t> nodes_;
  uint32_t paths_ = 0;
  std::optional<uint32_t> previous_;
};

}  // namespace heaproot
