#include <fmt/core.h>

#include <algorithm>

#include "analysis/heaps/loaded_heap.h"
#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/queries/object_values.h"
#include "reports/queries/queries.h"

namespace heaproot {
namespace {

using Content = Table::Content;

constexpr size_t kCharactersInList = 80;
constexpr size_t kCharactersAlone = 4096;

std::string value_text(const Json& value) {
  return value.is_null() ? "" : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

class ObjectWriter {
 public:
  ObjectWriter(const HeapGraph& graph, const DominatorTree& tree, const ObjectValues* values, NodeId node, size_t top,
               Report& report)
      : graph_(graph),
        tree_(tree),
        values_(values),
        node_(node),
        top_(top),
        type_(graph.type_of(node)),
        report_(report) {}

  void write_facts() {
    Json& result = report_.result = brief(node_);
    const bool live = tree_.is_live(node_);
    result["live"] = live;
    Table table{{{"", Content::Text}, {"", Content::Name}},
                {{"Object", fmt::format("{} at {}", type_.name, result["address"].get<std::string>())},
                 {"Size", format_bytes(graph_.sizes[node_])},
                 {"Retains", live ? format_bytes(tree_.retained_size(node_)) : "nothing: it is garbage"}}};
    result["dominator"] = live ? dominator() : Json();
    if (live) table.rows.push_back({"Dominator", result["dominator"]["name"].get<std::string>()});
    if (type_.is_array && type_.element_size != 0) {
      const Bytes length = (graph_.sizes[node_] - type_.base_size) / type_.element_size;
      result["length"] = length;
      table.rows.push_back({"Length", format_count(length)});
    }
    if (const auto entries = graph_.entry_count(node_)) {
      result["entries"] = *entries;
      table.rows.push_back({"Entries", format_count(*entries)});
    }
    if (const std::string value = add_contents(node_, kCharactersAlone, result); !value.empty())
      table.rows.push_back({"Value", value});
    report_.summary = fmt::format("{} of {} that {}.", type_.source_name, format_bytes(graph_.sizes[node_]),
                                  live ? "retains " + format_bytes(tree_.retained_size(node_)) : "is garbage");
    report_.blocks.emplace_back(std::move(table));
  }

  void write_fields() {
    Json fields = Json::array();
    Table table{{{"Field", Content::Name}, {"Type", Content::Name}, {"Value", Content::Text}}};
    for (size_t label = 0; label < type_.links.size(); ++label) {
      if (type_.links[label].kind != LinkKind::Field) continue;
      const std::string name = source_field_name(type_.links[label].path);
      const Label* first = graph_.labels.data() + graph_.first_edge[node_];
      const Label* last = graph_.labels.data() + graph_.first_edge[node_ + 1];
      const Label* found = std::find(first, last, label);
      if (found == last) {
        fields.push_back({{"name", name}, {"type", nullptr}, {"address", nullptr}});
        table.rows.push_back({name, "", "null"});
        continue;
      }
      const NodeId target = graph_.targets[found - graph_.labels.data()];
      Json field = {{"name", name}, {"type", graph_.type_of(target).name}, {"address", address_json(graph_, target)}};
      const std::string value = add_contents(target, kCharactersInList, field);
      table.rows.push_back(
          {name, short_type_name(graph_.type_of(target).source_name), address_text(graph_, target) + " " + value});
      fields.push_back(std::move(field));
    }
    for (const ValueField& field : type_.value_fields) {
      Json& entry = fields.emplace_back(Json{{"name", source_field_name(field.path)}, {"type", field.type}});
      if (values_ != nullptr) entry["value"] = values_->field(node_, field);
      table.rows.push_back(
          {source_field_name(field.path), field.type, values_ != nullptr ? value_text(entry["value"]) : "(hidden)"});
    }
    report_.result["fields"] = std::move(fields);
    if (!table.rows.empty()) report_.blocks.emplace_back(std::move(table));
  }

  void write_references() {
    std::vector<std::pair<NodeId, const Link*>> edges;
    for (EdgeId edge = graph_.first_edge[node_]; edge < graph_.first_edge[node_ + 1]; ++edge) {
      edges.emplace_back(graph_.targets[edge], &graph_.link_of(node_, edge));
    }
    write_edges("reference", "Refers to", edges);
  }

  void write_referrers() {
    Json roots = Json::array();
    Table table{{{"Root", Content::Name}}};
    for (const Root& root : graph_.roots) {
      if (std::ranges::find(root.targets, node_) == root.targets.end()) continue;
      const bool conservative = root.tier == RootTier::Conservative;
      roots.push_back(
          {{"name", root_label(root)}, {"root_kind", root_kind_name(root.kind)}, {"conservative", conservative}});
      report_.records.rows.push_back({{"relation", "root"}, {"via", root_label(root)}});
      table.rows.push_back({root_label(root) + (conservative ? " (conservative)" : "")});
    }
    report_.result["roots"] = std::move(roots);
    if (!table.rows.empty()) report_.blocks.emplace_back(std::move(table));

    std::vector<std::pair<NodeId, const Link*>> edges;
    for (NodeId holder = 0; holder < graph_.node_count(); ++holder) {
      for (EdgeId edge = graph_.first_edge[holder]; edge < graph_.first_edge[holder + 1]; ++edge) {
        if (graph_.targets[edge] == node_) edges.emplace_back(holder, &graph_.link_of(holder, edge));
      }
    }
    std::ranges::stable_partition(edges, [&](const auto& edge) { return tree_.is_live(edge.first); });
    write_edges("referrer", "Referred to by", edges);
  }

 private:
  Json brief(NodeId node) const {
    return {{"address", address_json(graph_, node)},
            {"count", graph_.count_of(node)},
            {"type", graph_.type_of(node).name},
            {"size", graph_.sizes[node]},
            {"retained", tree_.is_live(node) ? Json(tree_.retained_size(node)) : Json()}};
  }

  Json dominator() const {
    const NodeId parent = tree_.parent(node_);
    if (parent == tree_.top()) return {{"name", "several roots together"}, {"address", nullptr}};
    if (!tree_.is_object(parent))
      return {{"name", root_label(graph_.roots[tree_.root_index(parent)])}, {"address", nullptr}};
    const std::string address = address_text(graph_, parent);
    return {{"name", fmt::format("{} at {}", graph_.type_of(parent).source_name, address)},
            {"address", address_json(graph_, parent)}};
  }

  /// Sets `value` in `json` if there is one to show, and returns it as text.
  std::string add_contents(NodeId node, size_t most_characters, Json& json) const {
    bool cut = false;
    const Json value = values_ == nullptr ? Json() : values_->contents(node, most_characters, most_characters / 8, cut);
    if (value.is_null()) return "";
    json.update({{"value", value}, {"value_is_cut", cut}});
    return value_text(value) + (cut ? "..." : "");
  }

  void write_edges(const std::string& relation, const std::string& title,
                   const std::vector<std::pair<NodeId, const Link*>>& edges) {
    Json list = Json::array();
    Table table{{{title, Content::Text}, {"Retained"}, {"Through", Content::Name}, {"Type", Content::Name}}};
    for (const auto& [other, link] : std::span(edges).first(std::min(top_, edges.size()))) {
      Json entry = brief(other);
      entry["via"] = link_label(*link);
      const std::string value = relation == "reference" ? add_contents(other, kCharactersInList, entry) : "";
      table.rows.push_back({address_text(graph_, other),
                            tree_.is_live(other) ? format_bytes(tree_.retained_size(other)) : "garbage",
                            short_label_of(step_of(*link)),
                            short_type_name(graph_.type_of(other).source_name) + (value.empty() ? "" : " " + value)});
      report_.records.rows.emplace_back(entry)["relation"] = relation;
      list.push_back(std::move(entry));
    }
    if (edges.size() > list.size())
      table.rows.push_back({fmt::format("[{} more]", format_count(edges.size() - list.size())), "", "", ""});
    report_.result[relation + "s"] = std::move(list);
    report_.result[relation + "_count"] = edges.size();
    if (!table.rows.empty()) report_.blocks.emplace_back(std::move(table));
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  const ObjectValues* values_;
  NodeId node_;
  size_t top_;
  const TypeInfo& type_;
  Report& report_;
};

}  // namespace

Result<Report> object_report(const std::string& path, Address address, bool show_values, const QueryOptions& options) {
  HR_TRY(loaded, load_heap(path, options));
  LoadedHeap& heap = *loaded;
  HR_TRY(node, heap.object_at(address));
  std::optional<ObjectValues> values;
  if (show_values) {
    if (heap.input->memory() == nullptr)
      return fail(ErrorCode::Usage, path + " holds no values; --show-values needs the dump or the running process");
    values.emplace(heap.graph, *heap.input->memory());
  }
  const DominatorTree& tree = heap.dominators(options.input.work);

  Report report{.command = "object"};
  report.add_warnings(heap.warnings);
  const std::string start = format_address(heap.graph.address_of(node));
  if (heap.graph.address_of(node) != address) {
    report.add_warnings(
        {{"interior_address", fmt::format("{} lies inside the object at {}", format_address(address), start), false}});
  }
  report.records.columns = {"relation", "via", "address", "type", "size", "retained"};
  ObjectWriter writer(heap.graph, tree, values ? &*values : nullptr, node, options.top, report);
  writer.write_facts();
  writer.write_fields();
  writer.write_references();
  writer.write_referrers();
  if (tree.is_live(node))
    report.hints.push_back({"See why it is alive.", command_line({"paths", path, "--address", start})});
  return report;
}

}  // namespace heaproot
