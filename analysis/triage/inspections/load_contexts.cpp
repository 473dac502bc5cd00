#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"

namespace heaproot {
namespace {

/// A host of plug-ins has one for each plug-in; so many suggest one for each use.
constexpr uint64_t kManyContexts = 50;

}  // namespace

Findings inspect_load_contexts(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  std::map<std::string, ObjectTally> unloading;
  uint64_t unloading_count = 0;
  uint64_t collectible = 0;
  uint64_t all = 0;
  for (const NodeId load_context :
       context.live_instances([](const TypeInfo& type) { return is_a(type, well_known::kLoadContext); })) {
    ++all;
    if (context.number(load_context, well_known::kLoadContextState) == well_known::kLoadContextUnloading) {
      ++unloading_count;
      unloading[graph.type_of(load_context).source_name].add(load_context, 1, 0);
    } else if (context.number(load_context, well_known::kLoadContextIsCollectible).value_or(0) != 0) {
      ++collectible;
    }
  }

  // A context stays for a few collections after Unload. It is stuck if a lasting root reaches its LoaderAllocator,
  // which every instance of its types refers to. No field leads from one to the other, so they are matched by number.
  const auto is_allocator = [](const TypeInfo& type) { return type.name == well_known::kLoaderAllocator; };
  const ObjectSet allocators = filtered(context.live_instances(is_allocator), [&](NodeId node) {
    return context.owners.root_of(context.owner_paths[node]).tier == RootTier::Precise;
  });
  std::map<OwnerPathId, ObjectTally> by_owner_path;
  for (const NodeId allocator : allocators) {
    // A context that is still in use holds its own by a handle.
    if (context.owners.paths[context.owner_paths[allocator]].parent != kTopPath)
      by_owner_path[context.owner_paths[allocator]].add(allocator, 1, 0);
  }
  const uint64_t stuck =
      std::min(unloading_count, allocators.size() - std::min<uint64_t>(allocators.size(), collectible));
  const std::string advice(shapes::kLoadContexts.advice);
  if (stuck > 0 && !by_owner_path.empty()) {
    const NodeId example = largest_first(by_owner_path, &ObjectTally::count).front().second.example;
    return {{.code = FindingCode::LoadContexts,
             .confidence = Confidence::Likely,
             .subject = context.holder_of(example),
             .message = fmt::format("{} cannot unload, mostly because of {}.", format_count(stuck, "load context"),
                                    context.holder_of(example)),
             .bytes = context.retained_by(allocators.to_vector()),
             .count = stuck,
             .path = context.path_to(example),
             .evidence = commonest(unloading),
             .advice = advice}};
  }
  if (all - unloading_count < kManyContexts) return {};
  return {{.code = FindingCode::LoadContexts,
           .confidence = Confidence::Possible,
           .subject = "load contexts",
           .message = fmt::format("{} exist on which Unload was never called.",
                                  format_count(all - unloading_count, "load context")),
           .count = all - unloading_count,
           .advice = advice}};
}

}  // namespace heaproot
