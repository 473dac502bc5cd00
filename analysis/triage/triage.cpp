#include "analysis/triage/triage.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include "analysis/settings/rules_file.h"
#include "analysis/sites/site_finder.h"
#include "analysis/triage/inspections/inspections.h"

namespace heaproot {
namespace {

/// No more fields than this can each hold a tenth of the live heap, which makes a suspect by size.
constexpr size_t kMostHolders = 10;
/// A suspect by its number of entries may be far smaller. A service has a few hundred fields that hold 100 KB.
constexpr size_t kMostCandidates = 500;

Findings run_inspections(const InspectionContext& context, const HeapUsage& usage, const GrowthDiff& holdings,
                         const Work& work) {
  std::vector<std::function<Findings()>> inspections = {[&] { return find_leak_suspects(context, holdings); },
                                                        [&] { return inspect_fragmentation(usage); }};
  for (const auto inspect : {inspect_arrays, inspect_pinning, inspect_finalizers, inspect_events, inspect_timers,
                             inspect_async_methods, inspect_exceptions, inspect_locks, inspect_thread_pool})
    inspections.emplace_back([&context, inspect] { return inspect(context); });
  // These read the process's memory and take longest, so they start first.
  for (const auto inspect : {inspect_load_contexts, inspect_disposed_objects, inspect_strings}) {
    if (context.memory != nullptr)
      inspections.emplace(inspections.begin(), [&context, inspect] { return inspect(context); });
  }
  std::vector<Findings> results(inspections.size());
  work.for_each("Inspecting", inspections.size(),
                [&](size_t index, unsigned) { results[index] = inspections[index](); });
  Findings all;
  for (Findings& some : results) std::ranges::move(some, std::back_inserter(all));
  return all;
}

void add_sites(const LoadedHeap& heap, const AnalysisOptions& options, Findings& findings) {
  SiteFinder finder(heap.graph.assemblies, heap.target(), options.input.binaries);
  for (Finding& finding : findings) {
    auto* suspect = std::get_if<SuspectDetails>(&finding.details);
    if (suspect == nullptr) continue;
    suspect->root.sites = finder.sites_of(suspect->root);
    if (std::string sentence = sites_sentence(suspect->root.sites); !sentence.empty())
      finding.evidence.push_back(std::move(sentence));
  }
}

Status inspect_heap(const LoadedHeap& heap, const InspectionContext& context, const AnalysisOptions& options,
                    TriageAnswer& answer) {
  const Work& work = options.input.work;
  HR_TRY(totals, context.details == nullptr ? heap.totals() : HeapTotals());
  const HeapUsage& usage = answer.heap_usage.emplace(measure_heap_usage(context, totals));
  const AssignedHeap assigned{context.graph, context.owner_paths, work.threads};
  DiffOptions wanted{.limit = kMostCandidates, .last = &assigned, .most_cuts = kMostHolders};
  answer.rules = options.rules;
  if (options.rules) wanted.rules = options.rules->rows();
  GrowthDiff holdings = diff_ownership(context.owners, wanted);
  answer.findings = run_inspections(context, usage, holdings, work);
  add_sites(heap, options, answer.findings);
  if (context.graph.memory) {
    answer.memory =
        explain_growth({*context.graph.memory}, change_of(holdings.live_bytes), change_of(holdings.pooled_bytes));
    std::ranges::move(inspect_account(*answer.memory), std::back_inserter(answer.findings));
  }
  answer.holders = std::move(holdings.growth);
  answer.holders.resize(std::min(answer.holders.size(), kMostHolders));
  if (context.memory == nullptr) {
    answer.missing = MissingInput::AllButGraph;
    answer.skipped = {FindingCode::DuplicateStrings, FindingCode::DisposedObjects, FindingCode::LoadContexts,
                      FindingCode::NativeMemory, FindingCode::Crash};
    if (answer.memory) std::erase(answer.skipped, FindingCode::NativeMemory);
  }
  answer.requests = requests_in_flight(context);
  answer.why_no_stacks = context.threads.why_unread;
  answer.examined_threads = context.threads.threads.size();
  answer.partial_stacks = static_cast<size_t>(std::ranges::count(context.threads.threads, false, &ThreadStack::whole));
  if (!context.threads.were_read())
    answer.skipped.insert(answer.skipped.end(),
                          {FindingCode::Deadlock, FindingCode::LockConvoy, FindingCode::ThreadPoolStarvation});
  return {};
}

/// `context` is null if the process has no heap that can be read.
void inspect_process(const Target& target, const ProcessFacts& facts, const InspectionContext* context,
                     const InputOptions& options, TriageAnswer& answer) {
  const bool is_dump = !facts.pause_ms && target.has_native_memory;
  if (context != nullptr && answer.heap_usage && is_dump) {
    const ProcessMemory& memory = answer.process_memory.emplace(measure_process_memory(target, context->details));
    if (!answer.memory)
      std::ranges::move(inspect_process_memory(memory, answer.heap_usage->all.live),
                        std::back_inserter(answer.findings));
  } else if (!answer.memory) {
    answer.missing = MissingInput::NativeMemory;
    answer.skipped.push_back(FindingCode::NativeMemory);
  }
  answer.positions = find_native_positions(target, options.binaries);
  const std::optional<ResolvedCrash>& crash = answer.positions.crash;
  if (!crash) return;
  answer.findings.push_back(describe_crash(*crash, context));
  std::ranges::move(symbol_warnings({crash}), std::back_inserter(answer.warnings));
}

}  // namespace

Result<TriageAnswer> triage(const std::string& path, bool show_values, const AnalysisOptions& options) {
  TriageAnswer answer{.path = path};
  std::unique_ptr<HeapInput> without_graph;
  if (const auto loaded = load_heap(path, options, &without_graph)) {
    answer.heap = *loaded;
    answer.warnings = answer.heap->warnings;
    const LoadedHeap& heap = *answer.heap;
    const InspectionContext context(heap, show_values, options.input.work);
    HR_CHECK(inspect_heap(heap, context, options, answer));
    if (heap.target() != nullptr) inspect_process(*heap.target(), heap.facts, &context, options.input, answer);
  } else {
    const Error& error = loaded.error();
    if (!without_graph || without_graph->target() == nullptr || !without_graph->target()->crash)
      return tl::unexpected(error);
    answer.warnings = without_graph->warnings();
    answer.warnings.push_back({std::string(code_name(error.code)), error.message, true, error.hints});
    inspect_process(*without_graph->target(), without_graph->facts(), nullptr, options.input, answer);
  }
  answer.damage = damage_of(answer.warnings);
  answer.findings = rank_findings(std::move(answer.findings), answer.damage);
  answer.verdict = verdict_of(answer.findings, answer.damage);
  return answer;
}

}  // namespace heaproot
