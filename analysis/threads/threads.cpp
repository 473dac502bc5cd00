#include "analysis/threads/threads.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/heaps/loaded_heap.h"
#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/input/open_input.h"

namespace heaproot {
namespace {

std::vector<StackGroup> group_stacks(const ThreadStates& states, uint32_t crashed_thread) {
  std::map<std::tuple<std::vector<uint32_t>, bool, bool>, std::vector<uint32_t>> threads_by_stack;
  for (const ThreadStack& thread : states.threads) {
    if (!thread.frames.empty() || !thread.whole)
      threads_by_stack[{thread.frames, thread.whole, thread.id == crashed_thread}].push_back(thread.id);
  }
  std::vector<StackGroup> groups;
  groups.reserve(threads_by_stack.size());
  for (auto& [stack, threads] : threads_by_stack)
    groups.push_back({std::move(threads), std::get<0>(stack), std::get<1>(stack)});
  std::ranges::sort(groups, {}, [&](const StackGroup& group) {
    return std::tuple(group.threads.front() != crashed_thread, ~group.threads.size(), group.threads.front());
  });
  return groups;
}

}  // namespace

Warnings stack_warnings(const ThreadStates& states) {
  const Hint binaries{
      "Pass --binaries DIR for the folders with the app's and the runtime's files, or collect a full dump.",
      "dotnet-dump collect --type Full -p PID -o app.core"};
  Warnings warnings;
  if (const auto partial = static_cast<uint64_t>(std::ranges::count(states.threads, false, &ThreadStack::whole));
      partial > 0) {
    warnings.push_back({"partial_stacks",
                        fmt::format("frames are missing from {}: the dump lacks their code or is damaged there, or the "
                                    "thread was stopped inside the runtime",
                                    format_count(partial, "stack")),
                        false,
                        {binaries}});
  }
  const auto unnamed = std::ranges::find_if(
      states.places, [](const CodePlace& place) { return place.runtime_name.empty() && !place.assembly.empty(); });
  if (unnamed != states.places.end()) {
    warnings.push_back(
        {"unnamed_methods",
         fmt::format("some methods are shown by number, because the dump lacks the metadata of {}", unnamed->assembly),
         false,
         {binaries}});
  }
  return warnings;
}

Result<ThreadsAnswer> locate_threads(const std::string& path, const AnalysisOptions& options) {
  const std::shared_ptr<LoadedHeap> kept = kept_heap(path, options);
  HR_TRY(input, (kept ? nullptr : open_heap_input(path, options.input)));
  const Target* target = kept ? kept->target() : input->target();
  ThreadsAnswer answer{.thread_count = (kept ? kept->facts : input->facts()).threads,
                       .states = kept ? kept->thread_states() : input->thread_states()};
  if (target == nullptr && !answer.states.were_read()) {
    return fail(ErrorCode::UnknownFormat, path + " holds a heap only; threads are in a dump or a running process",
                {collect_dump_hint()});
  }
  if (target != nullptr) answer.positions = find_native_positions(*target, options.input.binaries);
  const std::optional<ResolvedCrash>& crash = answer.positions.crash;
  answer.stacks = group_stacks(answer.states, crash ? crash->crash.thread : 0);
  answer.deadlocks = find_deadlocks(answer.states);
  if (!answer.states.locks.empty()) answer.assemblies = kept ? kept->graph.assemblies : input->assemblies();
  if (target != nullptr && target->missing_bytes > 0) {
    answer.warnings.push_back(
        {"truncated", fmt::format("the dump lacks its last {}, so threads or the crash may be missing",
                                  format_bytes(target->missing_bytes))});
  }
  std::ranges::move(symbol_warnings(answer.positions), std::back_inserter(answer.warnings));
  std::ranges::move(stack_warnings(answer.states), std::back_inserter(answer.warnings));
  return answer;
}

}  // namespace heaproot
