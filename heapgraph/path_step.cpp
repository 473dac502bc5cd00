#include "heapgraph/path_step.h"

#include <fmt/core.h>

#include "heapgraph/lost_roots.h"
#include "heapgraph/names.h"

namespace heaproot {

bool PathStep::is_passing() const {
  // Main runs for as long as the process does.
  if (kind == StepKind::Field) return is_async_method(field.declaring_type) && !field.declaring_type.ends_with(".Main");
  return kind == StepKind::Root && !is_service() && root_kind != RootKind::Static && root_kind != RootKind::Handle;
}

PathStep step_of(const Root& root) {
  PathStep step{.in_application = root.in_application,
                .is_readonly = root.is_readonly,
                .root_kind = root.kind,
                .tier = root.tier};
  if (!root.declaring_type.empty()) {
    step.field = {root.declaring_type, source_field_name(root.name)};
  } else if (root.kind == RootKind::Stack && root.thread_id != 0) {
    step.detail = fmt::format("stack of thread {}", root.thread_id);
  } else {
    step.detail = root.name;
    // Snapshots know these two roots by their names alone.
    if (root.name == kLostRootName) step.role = StepRole::LostRoots;
    if (root.name == kFrozenHeapName) step.role = StepRole::FrozenHeap;
  }
  return step;
}

PathStep step_of(const Root& root, NodeId target) {
  PathStep step = step_of(root);
  if (const auto method = root.methods.find(target); method != root.methods.end()) step.method = method->second;
  return step;
}

PathStep step_of(const Link& link) {
  const auto through = [&](StepKind kind, FieldName field) {
    return PathStep{.kind = kind,
                    .field = std::move(field),
                    .in_application = link.in_application,
                    .is_readonly = link.is_readonly};
  };
  const FieldName field{link.declaring_type, source_field_name(link.field)};
  switch (link.kind) {
    case LinkKind::Field: return through(StepKind::Field, link.field.empty() ? FieldName{"", "[field]"} : field);
    case LinkKind::Element:
      return {.kind = StepKind::Content, .role = StepRole::Element, .detail = source_field_name(link.path)};
    case LinkKind::Static: return through(StepKind::CollectibleStatic, field);
    case LinkKind::Dependent:
      if (!link.field.empty()) return through(StepKind::WeakTableValue, field);
      return {.kind = StepKind::Content, .role = StepRole::DependentHandle};
    case LinkKind::LoaderAllocator: break;
  }
  return {.kind = StepKind::Content, .role = StepRole::CollectibleType};
}

PathStep type_step(std::string source_name) { return {.kind = StepKind::Type, .detail = std::move(source_name)}; }

}  // namespace heaproot
