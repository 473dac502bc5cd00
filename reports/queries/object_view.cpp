#include "reports/queries/object_view.h"

#include <fmt/core.h>

#include "analysis/values/item_list.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/jumps.h"
#include "reports/render/row_stream.h"
#include "reports/values.h"

namespace heaproot {
namespace {

Json scalar_json(const ScalarValue& scalar) {
  return std::visit([](const auto& value) { return Json(value); }, portable(scalar));
}

Json contents_json(const ObjectContents& contents) {
  if (contents.text() != nullptr) return *contents.text();
  Json elements = Json::array();
  for (const ScalarValue& element : std::get<std::vector<ScalarValue>>(contents.start))
    elements.push_back(scalar_json(element));
  return elements;
}

void add_contents(const ObjectDetails::Object& object, Json& json) {
  if (object.contents)
    json.update({{"value", contents_json(*object.contents)}, {"value_is_cut", object.contents->cut}});
  if (object.value) json["text"] = literal_of(*object.value);
}

/// People get a value in JSON's spelling too, whose quotes and escapes show where a string ends.
std::string contents_text(const ObjectDetails::Object& object) {
  if (object.value) return literal_of(*object.value);
  return object.contents ? compact_json(contents_json(*object.contents)) + (object.contents->cut ? "..." : "") : "";
}

/// For a row that names the type already.
std::string without_type(const std::string& text, const TypeInfo& type) {
  const std::string name = short_type_name(type.source_name);
  return text == name || text.starts_with(name + " ") ? text.substr(std::min(name.size() + 1, text.size())) : text;
}

class ObjectWriter {
 public:
  ObjectWriter(const ObjectDetails& details, Report& report)
      : details_(details), graph_(details.heap->graph), report_(report) {}

  void write_facts() {
    const ObjectDetails::Object& object = details_.object;
    const TypeInfo& type = graph_.type_of(object.node);
    const std::string size = format_bytes(graph_.sizes[object.node]);
    report_.summary = fmt::format("{} of {} that {}.", type.source_name, size,
                                  object.retained ? "retains " + format_bytes(*object.retained) : "is garbage");
    Json& result = report_.result = brief(object);
    result.update({{"live", object.retained.has_value()}, {"dominator", nullptr}});
    Table table{{{"", Content::Text}, {"", Content::Name}},
                {{"Object", fmt::format("{} at {}", type.name, address_text(graph_, object.node))},
                 {"Size", size},
                 {"Retains", object.retained ? format_bytes(*object.retained) : "nothing: it is garbage"}}};
    const NativeHolding own = graph_.native_of(object.node);
    result["native_bytes"] = graph_.knows_native_blocks() ? Json(own.bytes) : Json();
    if (object.retained_native > 0) {
      table.rows.push_back(
          {"Native", fmt::format("by inference it holds {} in {}, and retains {}", format_bytes(own.bytes),
                                 format_count(own.blocks, "block"), format_bytes(object.retained_native))});
    }
    if (const auto& dominator = details_.dominator) {
      const std::string name = name_of(*dominator);
      result["dominator"] = {{"name", name},
                             {"address", dominator->object ? address_json(graph_, *dominator->object) : Json()}};
      table.rows.push_back({"Dominator", name});
      table.link(1, [&] { return jumps_.from(dominator->object.value_or(kNoNode)); });
    }
    if (details_.length) {
      result["length"] = *details_.length;
      table.rows.push_back({"Length", format_count(*details_.length)});
    }
    if (details_.entries) {
      result["entries"] = *details_.entries;
      table.rows.push_back({"Entries", format_count(*details_.entries)});
    }
    add_contents(object, result);
    if (object.contents || (object.value && object.value->kind != Value::Kind::Object) || is_delegate())
      table.rows.push_back({"Value", contents_text(object)});
    report_.blocks.emplace_back(std::move(table));
  }

  void write_fields() {
    Json fields = Json::array();
    Table table{{{"Field", Content::Name}, {"Type", Content::Name}, {"Value", Content::Text}}};
    for (const auto& [name, target] : details_.reference_fields) {
      if (!target) {
        fields.push_back({{"name", name}, {"type", nullptr}, {"address", nullptr}});
        table.rows.push_back({name, "", "null"});
        continue;
      }
      const TypeInfo& type = graph_.type_of(target->node);
      fields.push_back({{"name", name}, {"type", type.name}, {"address", address_json(graph_, target->node)}});
      add_contents(*target, fields.back());
      table.rows.push_back({name, short_type_name(type.source_name),
                            address_text(graph_, target->node) + " " + without_type(contents_text(*target), type)});
      table.link(2, [&, node = target->node] { return jumps_.from(node); });
    }
    for (const auto& [name, type, value] : details_.scalar_fields) {
      fields.push_back({{"name", name}, {"type", type}});
      if (details_.has_values) fields.back()["value"] = value ? scalar_json(*value) : Json();
      add_scalar_row(name, type, value, table);
    }
    for (const auto& [name, type, value] : details_.spelt_fields) {
      const auto same =
          std::ranges::find_if(fields, [&wanted = name](const Json& field) { return field["name"] == wanted; });
      Json& field = same != fields.end()
                        ? *same
                        : fields.emplace_back(Json{{"name", name}, {"type", type}, {"value", value_json(value)}});
      field["text"] = value.kind == Value::Kind::Unreadable ? Json() : Json(value.text);
      table.rows.push_back({name, short_type_name(type), literal_of(value)});
    }
    report_.result["fields"] = std::move(fields);
    add_unless_empty(std::move(table));
  }

  void write_roots() {
    Json roots = Json::array();
    Table table{{{"Root", Content::Name}}};
    for (const PathStep& root : details_.roots) {
      const std::string name = label_of(root);
      const bool conservative = root.tier == RootTier::Conservative;
      roots.push_back({{"name", name}, {"root_kind", root_kind_name(root.root_kind)}, {"conservative", conservative}});
      report_.records.rows.push_back({{"relation", "root"}, {"via", name}});
      table.rows.push_back({name + (conservative ? " (conservative)" : "")});
      if (!root.field.empty()) table.link(0, [&] { return holder_jumps(root.field.full(), "", false); });
    }
    report_.result["roots"] = std::move(roots);
    add_unless_empty(std::move(table));
  }

  void write_neighbours(const std::string& relation, const std::string& title,
                        const ObjectDetails::Neighbours& neighbours) {
    Json list = Json::array();
    Table table{{{title, Content::Text}, {"Retained"}, {"Through", Content::Name}, {"Type", Content::Name}}};
    for (const auto& [other, via] : neighbours.page) {
      Json entry = brief(other);
      entry["via"] = label_of(via);
      add_contents(other, entry);
      report_.records.rows.emplace_back(entry)["relation"] = relation;
      list.push_back(std::move(entry));
      const std::string type = short_type_name(graph_.type_of(other.node).source_name);
      table.rows.push_back({address_text(graph_, other.node),
                            other.retained ? format_bytes(*other.retained) : "garbage", short_label_of(via),
                            other.contents ? type + " " + contents_text(other)
                            : other.value  ? contents_text(other)
                                           : type});
      table.link(0, [&, node = other.node] { return jumps_.from(node); });
    }
    if (const size_t omitted = neighbours.total - neighbours.page.size(); omitted > 0)
      table.add_sum({fmt::format("[{} more]", format_count(omitted)), "", "", ""});
    report_.result[relation + "s"] = std::move(list);
    report_.result[relation + "_count"] = neighbours.total;
    add_unless_empty(std::move(table));
  }

 private:
  using Content = Table::Content;

  bool is_delegate() const {
    return details_.object.value &&
           std::ranges::count(graph_.type_of(details_.object.node).base_types, well_known::kDelegate) > 0;
  }

  /// Unless it is a part of a field that has a row as a whole.
  void add_scalar_row(const std::string& name, const std::string& type, const std::optional<ScalarValue>& value,
                      Table& table) const {
    const auto is_spelt = [&](const ObjectDetails::SpeltField& whole) {
      return name == whole.name || name.starts_with(whole.name + ".");
    };
    if (std::ranges::any_of(details_.spelt_fields, is_spelt)) return;
    if (details_.has_values) {
      table.rows.push_back({name, type, value ? compact_json(scalar_json(*value)) : ""});
      return;
    }
    // The private fields of a struct, such as a Guid's eleven, say nothing without their values.
    const std::string whole = name.substr(0, name.find("._"));
    if (table.rows.empty() || table.rows.back().front() != whole)
      table.rows.push_back({whole, whole == name ? type : "struct", "(hidden)"});
  }

  Json brief(const ObjectDetails::Object& object) const {
    return {{"address", address_json(graph_, object.node)},
            {"count", graph_.count_of(object.node)},
            {"type", graph_.type_of(object.node).name},
            {"size", graph_.sizes[object.node]},
            {"retained", object.retained ? Json(*object.retained) : Json()},
            {"retained_native", graph_.knows_native_blocks() ? Json(object.retained_native) : Json()}};
  }

  std::string name_of(const ObjectDetails::Dominator& dominator) const {
    if (!dominator.object) return dominator.root ? label_of(*dominator.root) : "several roots together";
    return fmt::format("{} at {}", graph_.type_of(*dominator.object).source_name,
                       address_text(graph_, *dominator.object));
  }

  void add_unless_empty(Table table) {
    if (!table.rows.empty()) report_.blocks.emplace_back(std::move(table));
  }

  const ObjectDetails& details_;
  const HeapGraph& graph_;
  Report& report_;
  ObjectJumps jumps_{graph_};
};

}  // namespace

Report object_report(const ObjectDetails& details) {
  Report report{.command = "object"};
  report.add_warnings(details.warnings);
  report.records.columns = {"relation", "via", "address", "type", "size", "retained"};
  ObjectWriter writer(details, report);
  writer.write_facts();
  writer.write_fields();
  writer.write_neighbours("reference", "Refers to", details.references);
  writer.write_roots();
  writer.write_neighbours("referrer", "Referred to by", details.referrers);
  report.jumps = ObjectJumps(details.heap->graph).all_from(details.object.node);
  const ObjectDetails::Neighbours& longer =
      details.references.total > details.referrers.total ? details.references : details.referrers;
  report.paging = {longer.offset, longer.page.size(), longer.total};
  if (is_collection(details.heap->graph.type_of(details.object.node))) {
    report.hints.push_back(
        {"See what is in it.",
         command_line({"items", details.heap->path, address_text(details.heap->graph, details.object.node)})});
  }
  if (details.object.retained) {
    const std::string address = address_text(details.heap->graph, details.object.node);
    report.hints.push_back({"See why it is alive.", command_line({"paths", details.heap->path, "--address", address})});
  }
  if (details.index_hint) report.hints.push_back(*details.index_hint);
  return report;
}

}  // namespace heaproot
