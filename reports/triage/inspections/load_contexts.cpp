#include <fmt/core.h>

#include "base/text.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {

Findings inspect_load_contexts(const Patient& patient) {
  constexpr int32_t kUnloading = 1;
  constexpr uint64_t kManyContexts = 50;
  const HeapGraph& graph = patient.graph;
  std::map<std::string, Crowd> unloading;
  uint64_t unloading_count = 0;
  uint64_t collectible = 0;
  uint64_t all = 0;
  for (const NodeId context : patient.live_instances(
           [](const TypeInfo& type) { return is_a(type, "System.Runtime.Loader.AssemblyLoadContext"); })) {
    ++all;
    if (patient.number(context, "_state") == kUnloading) {
      ++unloading_count;
      unloading[graph.type_of(context).source_name].add(context, 1, 0);
    } else if (patient.number(context, "_isCollectible").value_or(0) != 0) {
      ++collectible;
    }
  }

  // A context stays for a few collections after Unload. It is stuck if a lasting root reaches its LoaderAllocator,
  // which every instance of its types refers to. No field leads from one to the other, so they are matched by number.
  std::vector<NodeId> allocators =
      patient.live_instances([](const TypeInfo& type) { return type.name == "System.Reflection.LoaderAllocator"; });
  std::map<OwnerPathId, Crowd> by_place;
  std::erase_if(allocators,
                [&](NodeId node) { return patient.owners.root_of(patient.places[node]).tier != RootTier::Precise; });
  for (const NodeId allocator : allocators) {
    // A context that is still in use holds its own by a handle.
    if (patient.owners.paths[patient.places[allocator]].parent != kTopPath)
      by_place[patient.places[allocator]].add(allocator, 1, 0);
  }
  const uint64_t stuck =
      std::min(unloading_count, allocators.size() - std::min<uint64_t>(allocators.size(), collectible));
  const std::string advice(shapes::kLoadContexts.advice);
  if (stuck > 0 && !by_place.empty()) {
    const NodeId example = largest_first(by_place, &Crowd::count).front().second.example;
    return {{.code = "load_contexts",
             .confidence = Confidence::Likely,
             .subject = patient.holder_of(example),
             .message = fmt::format("{} cannot unload, mostly because of {}.", format_count(stuck, "load context"),
                                    patient.holder_of(example)),
             .bytes = patient.retained_by(allocators),
             .count = stuck,
             .path = patient.path_to(example),
             .evidence = commonest(unloading),
             .advice = advice}};
  }
  if (all - unloading_count < kManyContexts) return {};
  return {{.code = "load_contexts",
           .confidence = Confidence::Possible,
           .subject = "load contexts",
           .message = fmt::format("{} exist on which Unload was never called.",
                                  format_count(all - unloading_count, "load context")),
           .count = all - unloading_count,
           .advice = advice}};
}

}  // namespace heaproot
