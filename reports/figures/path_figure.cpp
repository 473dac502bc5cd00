#include "reports/figures/path_figure.h"

#include "heapgraph/names.h"
#include "reports/jumps.h"
#include "reports/path_text.h"

namespace heaproot {

bool PathMerger::start_path() {
  previous_.reset();
  return ++paths_ <= kMostPaths;
}

void PathMerger::add_step(const std::string& key, GraphFigure::Node node) {
  const auto [known, fresh] = nodes_.try_emplace(key, figure_.nodes.size());
  node.lane = paths_ - 1;
  if (fresh) figure_.nodes.push_back(std::move(node));
  if (previous_) figure_.edges.emplace(*previous_, known->second);
  previous_ = known->second;
}

void PathMerger::add_path(const RetentionPath& path, const std::string& amount, const ViewOptions& options) {
  const std::vector<std::string> labels = shown_path(path, options);
  if (labels.size() < 2 || !start_path()) return;
  const std::string& type = path.back().detail;
  std::string key;
  for (size_t index = 0; index + 2 < labels.size(); ++index) add_step(key += labels[index] + '\n', {labels[index]});
  // The step that has the figures is never shared, so that they are its own.
  add_step(std::to_string(paths_),
           {labels[labels.size() - 2], amount, 0, holder_jumps(holder_pattern(path), type, false)});
  add_step('\n' + type, {short_type_name(type), "", 0, type_jumps(type)});
}

}  // namespace heaproot
