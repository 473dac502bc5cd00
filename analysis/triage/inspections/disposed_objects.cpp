#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/native_wrappers.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// A few disposed objects linger in fields that have yet to be overwritten; so many are being collected somewhere.
constexpr uint64_t kManyOwnDisposed = 100;
/// Higher, because the framework keeps some in pools, and behind each finished request.
constexpr uint64_t kManyFrameworkDisposed = 2000;

}  // namespace

Findings inspect_disposed_objects(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  Findings findings;
  for (TypeId id = 0; id < graph.types.size(); ++id) {
    const TypeInfo& type = graph.types[id];
    const ValueField* flag = disposed_flag(type);
    if (flag == nullptr) continue;
    const ObjectSet nodes = filtered(context.heap.instances_of(id), [&](NodeId node) {
      return context.is_live(node) && context.number(node, *flag).value_or(0) != 0;
    });
    if (nodes.size() < (type.in_application ? kManyOwnDisposed : kManyFrameworkDisposed)) continue;
    std::map<OwnerPathId, ObjectTally> by_owner_path;
    for (const NodeId node : nodes) by_owner_path[context.owner_paths[node]].add(node, 1, 0);
    const NodeId example = largest_first(by_owner_path, &ObjectTally::count).front().second.example;
    findings.push_back(
        {.code = FindingCode::DisposedObjects,
         .confidence = Confidence::Likely,
         .subject = type.source_name,
         .message = fmt::format("{} {} were disposed and are still held, most of them by {}.",
                                format_count(nodes.size()), type.source_name, context.holder_of(example)),
         .bytes = context.retained_by(nodes.to_vector()),
         .count = nodes.size(),
         .path = context.path_to(example),
         .evidence = {fmt::format("their field {} is set", source_field_name(flag->path))},
         .advice = "Dispose frees no managed memory. Remove each from what holds it when it is disposed."});
  }
  return findings;
}

}  // namespace heaproot
