#include "analysis/triage/context/requests.h"

#include <algorithm>
#include <map>

#include "heapgraph/framework/well_known.h"

namespace heaproot {
namespace {

/// Of Kestrel's RequestProcessingStatus. A connection or a stream is used again, and keeps its last endpoint until
/// then.
constexpr int32_t kAppStarted = 3;
constexpr int32_t kResponseCompleted = 6;

}  // namespace

std::vector<EndpointRequests> requests_in_flight(const InspectionContext& context) {
  if (context.memory == nullptr) return {};
  std::map<std::string, uint64_t> counts;
  for (const NodeId request :
       context.live_instances([](const TypeInfo& type) { return is_a(type, well_known::kHttpProtocol); })) {
    const int32_t status = context.number(request, "_requestProcessingStatus").value_or(0);
    if (status < kAppStarted || status >= kResponseCompleted) continue;
    const NodeId endpoint = context.follow(request, "_endpoint");
    const NodeId name = endpoint != kNoNode ? context.follow(endpoint, "<DisplayName>k__BackingField") : kNoNode;
    ++counts[context.name_in(name).value_or("(no endpoint)")];
  }
  std::vector<EndpointRequests> requests;
  requests.reserve(counts.size());
  for (const auto& [endpoint, count] : counts) requests.push_back({endpoint, count});
  std::ranges::stable_sort(requests, std::greater(), &EndpointRequests::count);
  return requests;
}

}  // namespace heaproot
