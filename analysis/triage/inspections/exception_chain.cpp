#include "analysis/triage/inspections/exception_chain.h"

#include "heapgraph/framework/inspected_members.h"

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

std::vector<std::string> exception_descriptions(const InspectionContext& context, NodeId exception) {
  std::vector<std::string> descriptions;
  for (const NodeId node : chain_of(context, exception)) {
    const auto message = context.text(context.follow(node, well_known::kExceptionMessage));
    descriptions.push_back(context.graph.type_of(node).source_name + (message ? " " + *message : ""));
  }
  return descriptions;
}

}  // namespace heaproot
