#include "analysis/heaps/series.h"

#include <ranges>

#include "analysis/heaps/series_warnings.h"
#include "analysis/settings/rules_file.h"
#include "analysis/sites/site_finder.h"

namespace heaproot {

namespace {

std::optional<MemoryGrowth> growth_of(std::vector<std::optional<MemoryAccount>> of_inputs, const GrowthDiff& diff) {
  std::vector<MemoryAccount> accounts;
  for (std::optional<MemoryAccount>& account : of_inputs) {
    if (!account) return std::nullopt;
    accounts.push_back(std::move(*account));
  }
  accounts.resize(diff.live_bytes.size(), MemoryAccount(accounts.front()));
  return explain_growth(std::move(accounts), change_of(diff.live_bytes), change_of(diff.pooled_bytes));
}

}  // namespace

Result<LoadedSeries> load_series(const std::vector<std::string>& paths, DiffOptions wanted,
                                 const AnalysisOptions& options, const HeapVisitor& visit,
                                 const LastHeapVisitor& visit_last) {
  std::vector<Warnings> warnings(paths.size());
  std::vector<ProcessFacts> facts(paths.size());
  std::vector<std::optional<MemoryAccount>> accounts(paths.size());
  std::shared_ptr<const HeapGraph> only;
  std::optional<SiteFinder> sites;
  const auto load = [&](size_t position) -> Result<std::shared_ptr<const HeapGraph>> {
    if (only) return only;
    HR_TRY(heap, load_heap(paths[position], options));
    facts[position] = heap->facts;
    accounts[position] = heap->graph.memory;
    warnings[position] = heap->warnings;
    for (Warning& warning : warnings[position]) warning.message = paths[position] + ": " + warning.message;
    if (position + 1 == paths.size()) sites.emplace(heap->graph.assemblies, heap->target(), options.input.binaries);
    if (visit) visit(position, *heap);
    std::shared_ptr<const HeapGraph> graph = graph_alone(heap);
    if (paths.size() == 1) only = graph;
    return graph;
  };
  HR_TRY(assigned, assign_owners(std::max<size_t>(paths.size(), 2), load, options.input.work));

  AssignedHeap last = assigned.last();
  last.threads = options.input.work.threads;
  wanted.last = &last;
  if (options.rules) wanted.rules = options.rules->rows();
  GrowthDiff diff = diff_ownership(assigned.tree, wanted);
  for (GrowthRoot& root : diff.growth | std::views::take(wanted.most_cuts))
    root.sites = sites ? sites->sites_of(root) : std::nullopt;
  if (visit_last) visit_last(last, assigned.tree, diff);
  LoadedSeries series{std::move(assigned.tree), std::move(diff), options.rules};
  series.memory = growth_of(std::move(accounts), series.diff);
  warnings.push_back(series_warnings(paths, facts));
  for (const Warnings& some : warnings) series.warnings.insert(series.warnings.end(), some.begin(), some.end());
  return series;
}

}  // namespace heaproot
