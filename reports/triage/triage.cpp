#include "reports/triage/triage.h"

#include <fmt/format.h>

#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/addresses.h"
#include "reports/figures/dominator_figure.h"
#include "reports/native/native_view.h"
#include "reports/triage/findings_view.h"
#include "reports/triage/inspections/inspections.h"
#include "reports/triage/process_memory.h"

namespace heaproot {
namespace {

constexpr size_t kMostHolders = 10;
constexpr size_t kThreadGroupsInText = 6;

Findings run_inspections(const Patient& patient, const HeapUsage& usage, const GrowthDiff& holdings, const Work& work) {
  std::vector<std::function<Findings()>> inspections = {[&] { return find_leak_suspects(patient, holdings); },
                                                        [&] { return inspect_fragmentation(usage); }};
  for (const auto inspect : {inspect_arrays, inspect_pinning, inspect_finalizers, inspect_events, inspect_timers,
                             inspect_async_methods, inspect_exceptions})
    inspections.emplace_back([&patient, inspect] { return inspect(patient); });
  // The slowest first.
  for (const auto inspect : {inspect_load_contexts, inspect_disposed_objects, inspect_strings}) {
    if (patient.memory != nullptr)
      inspections.emplace(inspections.begin(), [&patient, inspect] { return inspect(patient); });
  }
  std::vector<Findings> results(inspections.size());
  work.for_each("Inspecting", inspections.size(),
                [&](size_t index, unsigned) { results[index] = inspections[index](); });
  Findings all;
  for (Findings& some : results) std::ranges::move(some, std::back_inserter(all));
  return all;
}

Finding crash_finding(const ResolvedCrash& crash, const Patient* patient) {
  Finding finding{.code = "crash",
                  .severity = Severity::Critical,
                  .subject = crash.code.name,
                  .message = crash_sentence(crash),
                  .advice = "Send this report and the dump to the owner of the code at that position.",
                  .data = {{"exception", nullptr}}};
  for (const auto& row : crash_table(crash).rows)
    finding.evidence.push_back(row[0].empty() ? row[1] : fmt::format("{}: {}", row[0], row[1]));
  const NodeId exception = patient == nullptr ? kNoNode : exception_of_thread(*patient, crash.crash.thread);
  if (exception == kNoNode) return finding;
  const std::vector<std::string> types = exception_chain(*patient, exception, false);
  finding.data["exception"] = {
      {"type", types.front()}, {"chain", types}, {"address", address_json(patient->graph, exception)}};
  finding.evidence.push_back(
      fmt::format("Its last exception: {}", fmt::join(exception_chain(*patient, exception, true), " <- ")));
  // After a fault in native code, the exception is only an earlier one.
  if (!crash.crash.fault_address) {
    finding.message += fmt::format(" Its exception is {}.", types.front());
    finding.advice =
        "Nothing caught the exception. Fix its cause, or catch it where the thread or the async void method starts.";
  }
  return finding;
}

class Triage {
 public:
  Triage(LoadedHeap& heap, const QueryOptions& options) : heap_(heap), options_(options) {
    report_.result = {{"verdict", nullptr},       {"findings", nullptr},      {"heap", nullptr},
                      {"process", nullptr},       {"holders", Json::array()}, {"crash", nullptr},
                      {"threads", Json::array()}, {"skipped", Json::array()}};
    report_.add_warnings(heap.warnings);
  }

  void add_warning(const Warning& warning) { report_.add_warnings({warning}); }

  Status add_heap(const Patient& patient) {
    HR_TRY(totals, patient.details == nullptr ? heap_.input->totals() : HeapTotals());
    const HeapUsage usage = measure_heap_usage(patient, totals);
    const GrowthDiff holdings = diff_ownership(patient.owners, {kMostHolders});
    findings_ = run_inspections(patient, usage, holdings, options_.input.work);
    live_bytes_ = usage.all.live;
    report_.result["heap"] = heap_usage_json(usage);
    report_.blocks.emplace_back(heap_usage_table(usage));
    for (const GrowthRoot& root : holdings.growth)
      report_.result["holders"].push_back({{"name", root.name},
                                           {"bytes", root.bytes.back()},
                                           {"shape", root.shape->code},
                                           {"path", labels_of(root.path)}});
    if (patient.memory == nullptr) {
      report_.result["skipped"] = {"duplicate_strings", "disposed_objects", "load_contexts", "native_memory", "crash"};
      report_.blocks.emplace_back(
          Paragraph{"This input is a graph alone. Generations, native memory, a crash, strings, disposed objects and "
                    "load contexts need the dump."});
    }
    if (options_.figures) report_.figures.emplace_back(dominator_figure(patient.graph, patient.dominators));
    return {};
  }

  void add_process(const Target& target, const Patient* patient) {
    // Of a running process, only the runtime's own memory is copied.
    const bool is_copy = heap_.input->facts().pause_ms.has_value();
    const ProcessMemory memory =
        patient == nullptr || is_copy ? ProcessMemory() : measure_process_memory(target, patient->details);
    if (patient == nullptr || is_copy) {
      report_.result["skipped"].push_back("native_memory");
      report_.blocks.emplace_back(Paragraph{
          "This input omits the memory outside the managed heap, so it cannot show a native leak. A full dump can."});
    } else {
      report_.result["process"] = process_memory_json(memory);
      report_.blocks.emplace_back(process_memory_table(memory));
      std::ranges::move(inspect_process_memory(memory, live_bytes_), std::back_inserter(findings_));
    }

    const NativePositions positions = find_native_positions(target, options_.input.binaries);
    report_.result["crash"] = crash_json(positions.crash);
    report_.result["threads"] = thread_groups_json(positions.groups, options_.top);
    if (!positions.crash) return;
    findings_.push_back(crash_finding(*positions.crash, patient));
    report_.result["crash"]["exception"] = findings_.back().data["exception"];
    report_.add_warnings(symbol_warnings({positions.crash}));
    threads_ = thread_groups_table(positions.groups, kThreadGroupsInText);
  }

  Report finish() {
    const Json damage = report_.result["damage"] = damage_json(report_.warnings);
    Table lost{{{"Damage", Table::Content::Text}, {"What it means here", Table::Content::Text}}};
    for (const Json& entry : damage) lost.rows.push_back({entry["code"], entry["consequence"]});
    if (!lost.rows.empty()) report_.blocks.emplace_back(std::move(lost));

    const bool suspects = std::ranges::count(findings_, "leak_suspect", &Finding::code) > 0;
    add_findings(std::move(findings_), options_.top, report_);
    if (threads_) report_.blocks.emplace_back(std::move(*threads_));
    if (suspects) {
      report_.hints.push_back({"Take another dump later: a leak will have grown, and a cache will not.",
                               command_line({"diff", heap_.path, "LATER"})});
    } else if (!report_.result["heap"].is_null()) {
      report_.hints.push_back({"See what retains the memory.", command_line({"dominators", heap_.path})});
    }
    return std::move(report_);
  }

 private:
  LoadedHeap& heap_;
  const QueryOptions& options_;
  Report report_{.command = "triage"};
  Findings findings_;
  Bytes live_bytes_ = 0;
  std::optional<Table> threads_;
};

}  // namespace

Result<Report> triage_report(const std::string& path, bool show_values, const QueryOptions& options) {
  std::unique_ptr<HeapInput> without_graph;
  const Result<std::shared_ptr<LoadedHeap>> graph = load_heap(path, options, &without_graph);
  // A crash can be told without a heap.
  if (!graph && (!without_graph || without_graph->target() == nullptr || !without_graph->target()->crash))
    return tl::unexpected(graph.error());
  const auto loaded = graph ? *graph : std::make_shared<LoadedHeap>(path, std::move(without_graph), HeapGraph());
  LoadedHeap& heap = *loaded;
  const Target* target = heap.input->target();
  Triage triage(heap, options);
  std::optional<Patient> patient;
  if (graph) {
    HR_CHECK(triage.add_heap(patient.emplace(heap, show_values, options.input.work)));
  } else {
    triage.add_warning({std::string(code_name(graph.error().code)), graph.error().message, true, graph.error().hints});
  }
  if (target != nullptr) triage.add_process(*target, patient ? &*patient : nullptr);
  return triage.finish();
}

}  // namespace heaproot
