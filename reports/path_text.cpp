#include "reports/path_text.h"

#include <fmt/core.h>

#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// The end of a path says most about what to fix.
constexpr ptrdiff_t kLastStepsShown = 6;
/// A note that steps are hidden takes as much room as a step or two.
constexpr ptrdiff_t kFewestStepsHidden = 3;

/// A type in the middle of a path keeps the last part of its namespace: "Threading.Thread".
std::string partly_qualified(std::string_view type) {
  const size_t dot = std::min(type.rfind('.'), type.size());
  return short_type_name(type.substr(0, dot)).append(type.substr(dot));
}

}  // namespace

std::vector<std::string> shortened(const RetentionPath& path) {
  std::vector<std::string> labels;
  for (const PathStep& step : path) {
    const bool is_inner_type = step.kind == StepKind::Type && &step != &path.back();
    labels.push_back(is_inner_type ? partly_qualified(step.detail) : short_label_of(step));
  }
  if (const ptrdiff_t hidden = std::ssize(labels) - kLastStepsShown - 1; hidden >= kFewestStepsHidden) {
    labels.erase(labels.begin() + 2, labels.end() - kLastStepsShown);
    labels[1] = fmt::format("({} steps)", hidden);
  }
  return labels;
}

}  // namespace heaproot
