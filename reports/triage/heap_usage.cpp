#include "reports/triage/heap_usage.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

struct UsageColumn {
  const char* key;
  const char* title;
  Bytes GenerationUsage::* member;
  bool always;
};

constexpr std::array kUsageColumns = {
    UsageColumn{"live_bytes", "Live", &GenerationUsage::live, true},
    UsageColumn{"garbage_bytes", "Garbage", &GenerationUsage::garbage, true},
    UsageColumn{"unknown_bytes", "Live or garbage", &GenerationUsage::unknown, false},
    UsageColumn{"free_bytes", "Free", &GenerationUsage::free, true},
    UsageColumn{"unreadable_bytes", "Unreadable", &GenerationUsage::unreadable, false}};

Json usage_json(const GenerationUsage& usage) {
  Json json = {{"name", usage.name}, {"bytes", usage.total()}};
  for (const UsageColumn& column : kUsageColumns) json[column.key] = usage.*column.member;
  return json;
}

}  // namespace

HeapUsage measure_heap_usage(const Patient& patient, const HeapTotals& totals) {
  const HeapGraph& graph = patient.graph;
  std::vector<Bytes GenerationUsage::*> share_of_place(patient.owners.paths.size(), &GenerationUsage::live);
  for (const OwnerPathId root : patient.owners.paths[kTopPath].children) {
    if (!patient.is_under_lost_root(root)) continue;
    for (const OwnerPathId place : patient.owners.subtree(root)) share_of_place[place] = &GenerationUsage::unknown;
  }
  share_of_place[kTopPath] = &GenerationUsage::garbage;
  const auto add_objects = [&](GenerationUsage& usage, NodeId first, NodeId end) {
    for (NodeId node = first; node < end; ++node) usage.*share_of_place[patient.places[node]] += graph.sizes[node];
  };

  HeapUsage usage;
  if (patient.details == nullptr) {
    add_objects(usage.all, 0, graph.node_count());
    usage.all.free = totals.free_bytes;
    usage.all.unreadable = totals.unreadable_bytes;
    return usage;
  }
  for (const std::string_view name : {"gen0", "gen1", "gen2", "small", "large", "pinned", "frozen"}) {
    GenerationUsage own{name};
    Bytes size = 0;
    for (const auto& [range, generation] : patient.details->heap) {
      if (generation != name) continue;
      size += range.size();
      add_objects(own, graph.addresses.first_ending_after(range.start, graph.sizes),
                  graph.addresses.first_ending_after(range.end, graph.sizes));
      const std::vector<AddressRange>& lost = patient.details->unreadable;
      for (auto part = std::ranges::upper_bound(lost, range.start, {}, &AddressRange::end);
           part != lost.end() && part->start < range.end; ++part)
        own.unreadable += std::min(part->end, range.end) - std::max(part->start, range.start);
    }
    own.free = size - std::min(size, own.total());
    for (const UsageColumn& column : kUsageColumns) usage.all.*column.member += own.*column.member;
    if (size > 0) usage.generations.push_back(own);
  }
  return usage;
}

Json heap_usage_json(const HeapUsage& usage) {
  Json json = usage_json(usage.all);
  json.erase("name");
  json["generations"] = Json::array();
  for (const GenerationUsage& generation : usage.generations) json["generations"].push_back(usage_json(generation));
  return json;
}

Table heap_usage_table(const HeapUsage& usage) {
  std::vector<GenerationUsage> rows = usage.generations;
  rows.push_back(usage.all);
  Table table{{{"Managed heap", Table::Content::Text}}};
  for (const GenerationUsage& row : rows) table.rows.push_back({std::string(row.name)});
  for (const UsageColumn& column : kUsageColumns) {
    if (!column.always && usage.all.*column.member == 0) continue;
    table.columns.push_back({column.title});
    for (size_t row = 0; row < rows.size(); ++row) table.rows[row].push_back(format_bytes(rows[row].*column.member));
  }
  return table;
}

}  // namespace heaproot
