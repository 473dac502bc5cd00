#include "reports/triage/memory_view.h"

#include <array>

#include "base/text.h"

namespace heaproot {
namespace {

struct UsageColumn {
  const char* key;
  const char* title;
  Bytes GenerationUsage::* member;
  bool shown_when_zero;
};

constexpr std::array kUsageColumns = {
    UsageColumn{"live_bytes", "Live", &GenerationUsage::live, true},
    UsageColumn{"garbage_bytes", "Garbage", &GenerationUsage::garbage, true},
    UsageColumn{"unknown_bytes", "Live or garbage", &GenerationUsage::unknown, false},
    UsageColumn{"free_bytes", "Free", &GenerationUsage::free, true},
    UsageColumn{"unreadable_bytes", "Unreadable", &GenerationUsage::unreadable, false}};

Json usage_json(const GenerationUsage& usage) {
  Json json = {{"bytes", usage.total()}};
  for (const UsageColumn& column : kUsageColumns) json[column.key] = usage.*column.member;
  return json;
}

}  // namespace

Json heap_usage_json(const HeapUsage& usage) {
  Json json = usage_json(usage.all);
  json["generations"] = Json::array();
  for (const GenerationUsage& part : usage.generations) {
    Json row = {{"name", generation_name(part.generation)}};
    row.update(usage_json(part));
    json["generations"].push_back(std::move(row));
  }
  return json;
}

Table heap_usage_table(const HeapUsage& usage) {
  std::vector<GenerationUsage> rows = usage.generations;
  rows.push_back(usage.all);
  Table table{{{"Managed heap", Table::Content::Text}}};
  for (const GenerationUsage& row : rows) table.rows.push_back({std::string(generation_name(row.generation))});
  table.sums = {rows.size() - 1};
  for (const UsageColumn& column : kUsageColumns) {
    if (!column.shown_when_zero && usage.all.*column.member == 0) continue;
    table.columns.push_back({column.title});
    for (size_t row = 0; row < rows.size(); ++row) table.rows[row].push_back(format_bytes(rows[row].*column.member));
  }
  return table;
}

Json process_memory_json(const ProcessMemory& memory) {
  return {{"heap_bytes", memory.heap},
          {"stack_bytes", memory.stacks},
          {"image_bytes", memory.images},
          {"code_bytes", memory.code},
          {"native_bytes", memory.native},
          {"zero_bytes", memory.zeros},
          {"mapped_image_bytes", memory.images_mapped}};
}

Table process_memory_table(const ProcessMemory& memory) {
  using enum Table::Content;
  Table table{{{"Process", Text}, {"In the dump"}, {"", Text}}};
  const auto add = [&](const char* use, Bytes bytes, const std::string& remark) {
    if (bytes > 0) table.rows.push_back({use, format_bytes(bytes), remark});
  };
  add("managed heap", memory.heap, "the GC keeps " + format_bytes(memory.heap_spare) + " of it for reuse");
  add("thread stacks", memory.stacks, format_count(memory.threads, "thread"));
  add("images", memory.images, format_bytes(memory.images_mapped) + " are mapped");
  add("compiled code", memory.code, "");
  add("other native", memory.native, memory.code == 0 ? "with compiled code" : "");
  add("pages of zeros", memory.zeros, "most were never touched");
  return table;
}

}  // namespace heaproot
