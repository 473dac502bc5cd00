#include <fmt/core.h>
#include <fmt/ranges.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// More calls of one method than a service usually has under way at a time.
constexpr uint64_t kManyOwnCalls = 200;
/// Higher, because a few of the framework's methods wait for each open connection.
constexpr uint64_t kManyFrameworkCalls = 10'000;

/// A state machine keeps its awaiter only while it waits. kNoNode if it runs or has ended.
NodeId awaited_by(const HeapGraph& graph, NodeId machine) {
  for (EdgeId edge = graph.first_edge[machine]; edge < graph.first_edge[machine + 1]; ++edge) {
    if (contains(graph.link_of(machine, edge).path, well_known::kAwaiterFieldPrefix)) return graph.targets[edge];
  }
  return kNoNode;
}

/// The async method that goes on when `machine` ends, or kNoNode.
NodeId awaiter_of(const InspectionContext& context, NodeId machine) {
  const HeapGraph& graph = context.graph;
  // In a Debug build the state machine is an object of its own, and its builder has the task.
  NodeId task = machine;
  for (EdgeId edge = graph.first_edge[machine]; edge < graph.first_edge[machine + 1]; ++edge) {
    const std::string& path = graph.link_of(machine, edge).path;
    if (path.starts_with("<>t__builder.") && path.ends_with(".m_task")) task = graph.targets[edge];
  }
  // A continuation may wrap the method in an object that knows its context, and that in a delegate.
  NodeId next = context.follow(task, well_known::kTaskContinuation);
  for (const std::string_view field : {std::string_view("m_action"), well_known::kDelegateTarget}) {
    if (const NodeId inner = next != kNoNode ? context.follow(next, field) : kNoNode; inner != kNoNode) next = inner;
  }
  return next != kNoNode && is_async_method(graph.type_of(next).source_name) ? next : kNoNode;
}

std::vector<std::string> awaiters_of(const InspectionContext& context, NodeId machine) {
  constexpr size_t kLongestChain = 16;
  std::vector<std::string> methods;
  for (NodeId next = awaiter_of(context, machine); next != kNoNode && methods.size() < kLongestChain;
       next = awaiter_of(context, next))
    methods.emplace_back(async_method_name(context.graph.type_of(next).source_name));
  return methods;
}

}  // namespace

Findings inspect_async_methods(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  std::map<std::string_view, std::vector<NodeId>> by_method;
  for (const NodeId machine : context.live_instances(
           [](const TypeInfo& type) { return is_async_method(type.source_name) && !type.is_array; })) {
    if (awaited_by(graph, machine) != kNoNode) by_method[graph.type_of(machine).source_name].push_back(machine);
  }
  Findings findings;
  for (const auto& [name, machines] : by_method) {
    uint64_t count = 0;
    std::map<std::string, ObjectTally> by_awaited;
    for (const NodeId machine : machines) {
      count += graph.count_of(machine);
      by_awaited["await " + short_type_name(graph.type_of(awaited_by(graph, machine)).source_name)].add(
          machine, graph.count_of(machine), 0);
    }
    if (count < (graph.type_of(machines.front()).in_application ? kManyOwnCalls : kManyFrameworkCalls)) continue;
    const std::string method(async_method_name(name));
    const std::vector<std::string> awaiters = awaiters_of(context, machines[machines.size() / 2]);
    findings.push_back(
        {.code = FindingCode::StuckAsync,
         .confidence = Confidence::Possible,
         .subject = method,
         .message = fmt::format("{} of {} are waiting at an await.", format_count(count, "call"), method),
         .bytes = context.retained_by(machines),
         .count = count,
         .path = context.path_to(machines[machines.size() / 2]),
         .evidence = commonest(by_awaited),
         .advice = std::string(shapes::kContinuations.advice),
         .details = AwaiterDetails{awaiters}});
    if (!awaiters.empty())
      findings.back().evidence.push_back(fmt::format("awaited by {}", fmt::join(awaiters, " <- ")));
  }
  return findings;
}

}  // namespace heaproot
