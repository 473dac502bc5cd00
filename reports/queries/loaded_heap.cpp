#include "reports/queries/loaded_heap.h"

#include <fmt/format.h>

#include "dumpreader/base/text.h"
#include "heapgraph/names.h"
#include "reports/type_pattern.h"

namespace heaproot {

Result<LoadedHeap> load_heap(const std::string& path, const InputOptions& options) {
  HR_TRY(input, open_heap_input(path, options));
  HR_TRY(graph, input->graph());
  return LoadedHeap{path, std::move(input), std::move(graph)};
}

Result<NodeId> LoadedHeap::object_at(Address address) const {
  const NodeId node = graph.node_at(address);
  if (node != kNoNode) return node;
  return fail(ErrorCode::NoSuchObject,
              fmt::format("{} has no object at {}; {}", path, format_address(address),
                          graph.sampling ? "it is a sample, which keeps the addresses of few objects"
                                         : "objects move, so an address holds for one dump only"),
              {{"Find the addresses of a type's objects.", command_line({"paths", path, "--type", "TYPE"})}});
}

Json address_json(const HeapGraph& graph, NodeId node) {
  return graph.is_folded(node) ? Json() : Json(address_text(graph, node));
}

std::string address_text(const HeapGraph& graph, NodeId node) {
  return graph.is_folded(node) ? fmt::format("({} folded)", format_count(graph.count_of(node)))
                               : format_address(graph.address_of(node));
}

Warning no_type_matches(const std::string& pattern, const std::vector<std::string>& names) {
  const std::vector<std::string> nearest = nearest_names(pattern, names, 3);
  std::string message = fmt::format("no object has a type that matches '{}'", pattern);
  if (!nearest.empty()) message += fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
  return {"no_such_type", std::move(message), false};
}

std::vector<std::string> shortened(const std::vector<std::string>& path, bool ends_with_type) {
  std::vector<std::string> steps;
  for (const std::string& step : path)
    steps.push_back(ends_with_type && &step == &path.back() ? short_type_name(step) : short_field_name(step));
  constexpr ptrdiff_t kLastSteps = 6;
  if (const ptrdiff_t hidden = std::ssize(steps) - kLastSteps - 1; hidden > 2) {
    steps.erase(steps.begin() + 2, steps.end() - kLastSteps);
    steps[1] = fmt::format("({} steps)", hidden);
  }
  return steps;
}

}  // namespace heaproot
