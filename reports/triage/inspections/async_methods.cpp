#include <fmt/core.h>

#include "base/text.h"
#include "heapgraph/names.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {
namespace {

/// The framework has a few for each open connection.
constexpr uint64_t kManyOwnCalls = 200;
constexpr uint64_t kManyFrameworkCalls = 10'000;

/// A state machine keeps its awaiter only while it waits. kNoNode if it runs or has ended.
NodeId awaited_by(const HeapGraph& graph, NodeId machine) {
  for (EdgeId edge = graph.first_edge[machine]; edge < graph.first_edge[machine + 1]; ++edge) {
    if (contains(graph.link_of(machine, edge).path, "<>u__")) return graph.targets[edge];
  }
  return kNoNode;
}

}  // namespace

Findings inspect_async_methods(const Patient& patient) {
  const HeapGraph& graph = patient.graph;
  std::map<std::string_view, std::vector<NodeId>> by_method;
  for (const NodeId machine : patient.live_instances(
           [](const TypeInfo& type) { return type.source_name.starts_with("async ") && !type.is_array; })) {
    if (awaited_by(graph, machine) != kNoNode) by_method[graph.type_of(machine).source_name].push_back(machine);
  }
  Findings findings;
  for (const auto& [name, machines] : by_method) {
    uint64_t count = 0;
    std::map<std::string, Crowd> by_awaited;
    for (const NodeId machine : machines) {
      count += graph.count_of(machine);
      by_awaited["await " + short_type_name(graph.type_of(awaited_by(graph, machine)).source_name)].add(
          machine, graph.count_of(machine), 0);
    }
    if (count < (graph.type_of(machines.front()).in_application ? kManyOwnCalls : kManyFrameworkCalls)) continue;
    const std::string method(name.substr(name.find(' ') + 1));
    findings.push_back(
        {.code = "stuck_async",
         .confidence = Confidence::Possible,
         .subject = method,
         .message = fmt::format("{} of {} are waiting at an await.", format_count(count, "call"), method),
         .bytes = patient.retained_by(machines),
         .count = count,
         .path = patient.path_to(machines[machines.size() / 2]),
         .evidence = commonest(by_awaited),
         .advice = std::string(shapes::kContinuations.advice)});
  }
  return findings;
}

}  // namespace heaproot
