#include "reports/jumps.h"

#include <ranges>

#include "analysis/values/item_list.h"
#include "base/text.h"
#include "heapgraph/step_labels.h"

namespace heaproot {

Jumps ObjectJumps::from(NodeId node) {
  if (node == kNoNode) return {};
  if (graph_.is_folded(node)) return type_jumps(graph_.type_of(node).name);
  const Address address = graph_.address_of(node);
  Jumps jumps = address_jumps(address);
  const auto [known, fresh] = is_collection_.try_emplace(graph_.node_types[node]);
  if (fresh) known->second = is_collection(graph_.type_of(node));
  if (known->second) jumps.insert(jumps.begin() + 1, {"Items", {"items", {{"address", format_address(address)}}}});
  return jumps;
}

Jumps ObjectJumps::all_from(NodeId node) {
  Jumps jumps = from(node);
  if (graph_.is_folded(node)) return jumps;
  jumps.push_back({"What it retains", {"dominators", {{"from", format_address(graph_.address_of(node))}}}});
  jumps.push_back({"Others of its type", {"objects", {{"type", graph_.type_of(node).name}}}});
  return jumps;
}

Jumps type_jumps(const std::string& name) {
  return {{"Instances", {"objects", {{"type", name}}}}, {"Paths", {"paths", {{"type", name}}}}};
}

Jumps address_jumps(Address address) {
  const std::string text = format_address(address);
  return {{"Fields and referrers", {"object", {{"address", text}}}}, {"Paths", {"paths", {{"address", text}}}}};
}

Jump thread_jump(uint32_t thread) {
  return {"Objects of thread " + std::to_string(thread), {"objects", {{"thread", std::to_string(thread)}}}};
}

std::string holder_pattern(const RetentionPath& path) {
  const auto steps = std::views::reverse(path);
  const auto last =
      std::ranges::find_if(steps, [](const PathStep& step) { return !step.field.empty() || step.is_service(); });
  if (last == steps.end()) return path.empty() ? "" : matched_name_of(path.front());
  return last->field.empty() ? matched_name_of(*last) : last->field.full();
}

Jumps holder_jumps(const std::string& holder, const std::string& type, bool has_items, std::vector<std::string> cut) {
  if (holder.empty()) return type.empty() ? Jumps() : type_jumps(type);
  const Question held{"objects", {{"held-by", holder}}};
  Jumps jumps;
  if (!type.empty()) jumps.push_back({"Instances", held.with("type", type)});
  if (has_items) jumps.push_back({"Items", {"items", {{"address", holder}}}});
  jumps.push_back({"All that it holds", held.with("group-by", "@type")});
  if (!type.empty()) jumps.push_back(type_jumps(type).back());
  if (cut.empty()) cut = {holder};
  Question cleared{"dominators"};
  for (std::string& field : cut) cleared.arguments.emplace_back("without", std::move(field));
  jumps.push_back({"What if it were cleared?", std::move(cleared)});
  return jumps;
}

}  // namespace heaproot
