#include "reports/queries/info_view.h"

#include <fmt/core.h>

#include "heapgraph/origin/evidence.h"
#include "reports/native/native_view.h"

namespace heaproot {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json runtime_json(const RuntimeFacts& runtime) {
  Json json = {{"major", runtime.major}, {"version", or_null(runtime.version)}};
  if (runtime.gc_heaps == 0) return json;
  json.update({{"program", or_null(runtime.program)},
               {"gc", runtime.server_gc ? "server" : "workstation"},
               {"regions", runtime.regions},
               {"gc_heaps", runtime.gc_heaps},
               {"single_file", runtime.single_file},
               {"native_aot", runtime.native_aot},
               {"managed_threads", runtime.managed_threads},
               {"assemblies", runtime.assemblies}});
  return json;
}

std::string runtime_name(const RuntimeFacts& runtime) {
  return ".NET " + (runtime.version.empty() ? std::to_string(runtime.major) : runtime.version) +
         (runtime.native_aot ? " NativeAOT" : "");
}

std::string format_title(const std::string& format) {
  if (format == "elf_core") return "ELF core";
  if (format == "hrsnap") return "snapshot";
  if (format == "hrindex") return "index";
  return format == "live" ? "a running process" : format;
}

Table process_table(const ProcessFacts& facts) {
  Table table{{{"", Table::Content::Text}, {"", Table::Content::Text}}};
  const std::string packing = facts.compression.empty() ? "" : ", in " + facts.compression;
  table.rows.push_back(
      {"Format", format_title(facts.format) +
                     (facts.source_format.empty() ? "" : ", from " + format_title(facts.source_format)) + packing});
  if (facts.kept_objects)
    table.rows.push_back(
        {"Sample", format_count(*facts.kept_objects, "object") + " kept, the rest folded; totals are exact"});
  std::string process = facts.executable.empty() ? "unnamed" : facts.executable;
  if (facts.pid) process += fmt::format(" (pid {})", *facts.pid);
  for (const std::string& known : {facts.os, facts.arch}) process += known == "unknown" ? "" : ", " + known;
  table.rows.push_back({"Process", process});
  if (facts.threads > 0)
    table.rows.push_back(
        {"Contains", format_count(facts.threads, "thread") + ", " + format_count(facts.modules, "module")});
  if (!facts.runtime) return table;
  const RuntimeFacts& runtime = *facts.runtime;
  table.rows.push_back({"Runtime", runtime_name(runtime) + (runtime.single_file ? ", single-file app" : "")});
  if (runtime.gc_heaps == 0) return table;
  table.rows.back().back() += fmt::format(", {}, {}", format_count(runtime.assemblies, "assembly", "assemblies"),
                                          format_count(runtime.managed_threads, "managed thread"));
  table.rows.push_back({"Program", runtime.program});
  table.rows.push_back(
      {"GC", fmt::format("{}, {}, {}", runtime.server_gc ? "server" : "workstation",
                         runtime.regions ? "regions" : "segments", format_count(runtime.gc_heaps, "heap"))});
  return table;
}

Json assemblies_json(const std::vector<AssemblyOrigin>& assemblies) {
  Json list = Json::array();
  for (const AssemblyOrigin& assembly : assemblies) {
    list.push_back({{"name", assembly.name},
                    {"origin", origin_name(assembly.origin)},
                    {"evidence", evidence_name(assembly.evidence)}});
  }
  return list;
}

Table application_table(const std::vector<AssemblyOrigin>& assemblies) {
  Table table{{{"Application's assembly", Table::Content::Text}, {"Evidence", Table::Content::Text}}};
  for (const AssemblyOrigin& assembly : assemblies) {
    if (assembly.origin == Origin::Application)
      table.rows.push_back({assembly.name, std::string(evidence_text(assembly.evidence))});
  }
  if (table.rows.empty())
    table.rows.push_back({"none", "all is the framework's or a library's; name yours with --app"});
  return table;
}

}  // namespace

Report info_report(const InputInfo& info) {
  const ProcessFacts& facts = info.facts;
  Report report{.command = "info"};
  report.add_warnings(info.warnings);
  report.result = {{"format", facts.format},
                   {"compression", or_null(facts.compression)},
                   {"source_format", or_null(facts.source_format)},
                   {"sampled", facts.kept_objects.has_value()},
                   {"os", facts.os},
                   {"arch", facts.arch},
                   {"pid", facts.pid ? Json(*facts.pid) : Json()},
                   {"executable", or_null(facts.executable)},
                   {"runtime", facts.runtime ? runtime_json(*facts.runtime) : Json()},
                   {"threads", facts.threads},
                   {"modules", facts.modules},
                   {"objects", nullptr},
                   {"bytes", nullptr}};
  Table table = process_table(facts);

  if (const std::optional<HeapTotals>& totals = info.totals) {
    report.result.update({{"objects", totals->objects},
                          {"bytes", totals->object_bytes},
                          {"types", totals->types.size()},
                          {"free_bytes", totals->free_bytes},
                          {"unreadable_bytes", totals->unreadable_bytes},
                          {"heap_bytes", totals->segment_bytes}});
    const std::string objects =
        fmt::format("{} in {}", format_bytes(totals->object_bytes), format_count(totals->objects, "object"));
    report.summary =
        fmt::format("A {} process with {}.", facts.runtime ? runtime_name(*facts.runtime) : ".NET", objects);
    table.rows.push_back(
        {"Objects", fmt::format("{} of {}, garbage included", objects, format_count(totals->types.size(), "type"))});
    if (totals->free_bytes > 0) table.rows.push_back({"Free", format_bytes(totals->free_bytes)});
    if (totals->unreadable_bytes > 0) table.rows.push_back({"Unreadable", format_bytes(totals->unreadable_bytes)});
    report.hints.push_back({"See what retains the memory.", command_line({"dominators", info.input})});
  } else {
    report.summary =
        info.lacks_runtime ? "A process without a .NET runtime." : "A dump whose managed heap cannot be read.";
    table.rows.push_back({"Objects", info.lacks_runtime ? "none: no .NET runtime" : "cannot be read"});
  }

  report.blocks.emplace_back(std::move(table));
  if (!info.assemblies.empty()) report.blocks.emplace_back(application_table(info.assemblies));
  const std::optional<ResolvedCrash>& crash = info.crash;
  report.result["crash"] = crash_json(crash);
  report.result["assemblies"] = assemblies_json(info.assemblies);
  if (crash) {
    report.summary += " " + crash_sentence(*crash);
    report.blocks.emplace_back(crash_table(*crash));
    report.hints.push_back({"See where the other threads stood.", command_line({"threads", info.input})});
  }
  Json row = report.result;
  row["runtime"] = facts.runtime ? Json(facts.runtime->major) : Json();
  report.records = {{"format", "os", "arch", "executable", "runtime", "threads", "modules", "objects", "bytes"},
                    Json::array({row})};
  return report;
}

}  // namespace heaproot
