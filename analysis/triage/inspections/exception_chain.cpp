#include "analysis/triage/inspections/exception_chain.h"

#include <ranges>

#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"
#include "heapgraph/origin/own_places.h"

namespace heaproot {
namespace {

/// Real chains are shorter, and a limit ends one that a damaged dump has made a circle.
constexpr size_t kLongestChain = 8;

std::vector<NodeId> chain_of(const InspectionContext& context, NodeId exception) {
  std::vector<NodeId> chain;
  for (; exception != kNoNode && chain.size() < kLongestChain;
       exception = context.follow(exception, well_known::kInnerException))
    chain.push_back(exception);
  return chain;
}

}  // namespace

bool is_exception(const TypeInfo& type) { return is_a(type, well_known::kException); }

std::vector<std::string> exception_types(const InspectionContext& context, NodeId exception) {
  std::vector<std::string> types;
  for (const NodeId node : chain_of(context, exception)) types.push_back(context.graph.type_of(node).source_name);
  return types;
}

ExceptionChain exception_chain(const InspectionContext& context, NodeId exception) {
  ExceptionChain chain{exception_types(context, exception), context.address_of(exception)};
  NodeId trace = context.follow(exception, well_known::kExceptionStackTrace);
  // From .NET 9 on, a trace through code that can be unloaded is the first element of an array that keeps that code.
  if (trace != kNoNode && !context.graph.references(trace).empty()) trace = context.graph.references(trace).front();
  if (const auto address = trace != kNoNode ? context.address_of(trace) : std::nullopt)
    chain.trace = context.heap.exception_trace(*address);
  return chain;
}

std::vector<std::string> trace_lines(const std::vector<CodePlace>& trace) {
  constexpr size_t kMostLines = 12;
  std::vector<std::string> lines;
  for (const CodePlace& place : trace | std::views::take(kMostLines)) lines.push_back("  at " + place_text(place));
  if (trace.size() > kMostLines) lines.push_back("  and " + format_count(trace.size() - kMostLines, "more frame"));
  return lines;
}

std::vector<std::string> exception_descriptions(const InspectionContext& context, NodeId exception) {
  std::vector<std::string> descriptions;
  for (const NodeId node : chain_of(context, exception)) {
    const auto message = context.text(context.follow(node, well_known::kExceptionMessage));
    descriptions.push_back(context.graph.type_of(node).source_name + (message ? " " + *message : ""));
  }
  return descriptions;
}

}  // namespace heaproot
