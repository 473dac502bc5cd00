#include "reports/path_text.h"

#include <fmt/core.h>

#include "heapgraph/framework/route.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// A route of this many steps fits on a line or two.
constexpr size_t kLongestWholeRoute = 9;
/// The end of a route says most about what to fix.
constexpr size_t kLastStepsShown = 4;
/// A note that steps are hidden takes as much room as a step or two.
constexpr size_t kFewestStepsHidden = 3;

/// "singleton Cache" and "Cache._items" become "singleton Cache._items".
void join_singleton_with_its_field(const RetentionPath& route, std::vector<std::string>& labels) {
  if (route.size() < 2 || !route[0].is_service() || route[1].kind != StepKind::Field || route[1].repeats) return;
  // The field may be declared by a base class, but the service is what one looks for.
  labels[1] = route[0].role == StepRole::RootScope ? labels[1] : fmt::format("{}.{}", labels[0], route[1].field.name);
  if (route[0].role != StepRole::RootScope) labels[0].clear();
}

}  // namespace

std::vector<std::string> shown_path(const RetentionPath& path, const ViewOptions& options) {
  if (options.full_paths) return labels_of(path);
  const RetentionPath route = route_of(path);
  std::vector<std::string> labels(route.size());
  std::ranges::transform(route, labels.begin(), short_label_of);
  join_singleton_with_its_field(route, labels);

  const size_t first = !labels.empty() && labels.front().empty() ? 1 : 0;
  const auto may_be_hidden = [&](size_t index) {
    return route.size() - first > kLongestWholeRoute && index > first && index + kLastStepsShown < route.size() &&
           !route[index].in_application && route[index].role != StepRole::Scope;
  };
  std::vector<std::string> shown;
  for (size_t index = first; index < route.size();) {
    size_t end = index;
    while (may_be_hidden(end)) ++end;
    const bool hidden = end - index >= kFewestStepsHidden;
    shown.push_back(hidden ? fmt::format("({} steps)", end - index) : labels[index]);
    index = hidden ? end : index + 1;
  }
  return shown;
}

}  // namespace heaproot
