#include "reports/queries/processes_view.h"

namespace heaproot {

Report processes_report(const ProcessList& list) {
  const std::vector<DotnetProcess>& processes = list.processes;
  Report report{.command = "ps", .summary = format_count(list.total, ".NET process", ".NET processes") + "."};
  report.records.columns = {"pid", "name", "runtime", "resident_bytes"};
  Table table{{{"PID"}, {"Resident"}, {"Runtime", Table::Content::Text}, {"Name", Table::Content::Name}}};
  for (const DotnetProcess& process : processes) {
    report.records.rows.push_back(
        {{"pid", process.pid},
         {"name", process.name},
         {"runtime", process.runtime_version.empty() ? Json() : Json(process.runtime_version)},
         {"resident_bytes", process.resident}});
    table.rows.push_back(
        {std::to_string(process.pid), format_bytes(process.resident), process.runtime_version, process.name});
  }
  report.result = {{"count", list.total}, {"processes", report.records.rows}};
  report.blocks.emplace_back(Paragraph{report.summary});
  if (processes.empty()) return report;
  report.blocks.emplace_back(std::move(table));
  report.hints.push_back(
      {"Take a snapshot.", command_line({"collect", "-p", std::to_string(processes.front().pid), "-o", "app.hrsnap"})});
  return report;
}

}  // namespace heaproot
