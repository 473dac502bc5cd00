#include "heapgraph/framework/route.h"

#include <algorithm>

#include "heapgraph/framework/service_containers.h"

namespace heaproot {

RetentionPath route_of(const RetentionPath& path) {
  RetentionPath route;
  for (size_t index = 0; index < path.size(); ++index) {
    const PathStep& step = path[index];
    const bool to_service =
        index + 2 < path.size() && path[index + 1].kind == StepKind::Content && path[index + 2].kind == StepKind::Field;
    if (step.is_service()) {
      route = {step};
      route.front().kind = StepKind::Root;
    } else if (to_service && holds_scoped_services(step.field)) {
      if (std::ranges::none_of(route, &PathStep::in_application)) route.clear();
      route.push_back({.kind = StepKind::Content, .role = StepRole::Scope});
      ++index;
    } else {
      route.push_back(step);
    }
  }
  return route;
}

}  // namespace heaproot
