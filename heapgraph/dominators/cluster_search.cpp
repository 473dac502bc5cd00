#include "heapgraph/dominators/cluster_search.h"

#include <array>
#include <numeric>

#include "base/memory_need.h"

namespace heaproot {
namespace {

/// How far the loops over exits prefetch.
constexpr ExitId kExitsAhead = 32;

/// Fills `times` and `entries`, and erases the exits that it takes.
class DepthFirstSearch {
 public:
  DepthFirstSearch(ClusterGraph& graph, ClusterSearch& found)
      : first_exit_(graph.first_exit.data()),
        targets_(graph.targets.data()),
        top_(graph.top()),
        found_(found),
        seen_(graph.size()),
        stack_(BulkArray<Frame>::with_capacity(graph.size(), PageUse::InOrder)) {}

  [[gnu::flatten, gnu::noinline]] void run() {
    seen_.set(top_);
    Time next_time = 1;
    SearchPlace* const entries = found_.entries.data();
    Time* const times = found_.times.data();
    for (Frame frame = open(top_, 0);;) {
      // An unused exit counts as one to the top.
      while (frame.next < frame.end && seen_.test(std::min(targets_[frame.next], top_))) ++frame.next;
      if (frame.next == frame.end) {
        if (stack_.empty()) break;
        frame = stack_.back();
        stack_.pop_back();
        continue;
      }
      look_ahead(frame);
      const ClusterId target = std::exchange(targets_[frame.next], kNoCluster);
      seen_.set(target);
      times[target] = next_time;
      entries[next_time] = place_of(frame.time, frame.next);
      if (++frame.next < frame.end) stack_.push_back(frame);
      frame = open(target, next_time++);
    }
    found_.entries.shrink(next_time);
  }

 private:
  struct Frame {
    Time time;
    ExitId next;
    ExitId end;
    /// The exits before this have been fetched.
    ExitId fetched;
  };

  static constexpr ExitId kTogether = 16;

  Frame open(ClusterId cluster, Time time) const { return {time, first_exit_[cluster], first_exit_[cluster + 1], 0}; }

  /// The entries of a collection lie anywhere, so several are fetched together.
  void look_ahead(Frame& frame) {
    if (frame.next < frame.fetched || frame.next + 1 == frame.end) return;
    frame.fetched = frame.next + std::min(kTogether, frame.end - frame.next);
    size_t end = fetch_unseen(frame.next, frame.fetched, 0);
    for (size_t index = 0; index < end; ++index) prefetch(targets_ + first_exit_[wanted_[index]]);
    // Each of many entries is likely to be small, so what lies below them is needed soon too.
    if (frame.end - frame.next < 4 * kTogether || end < kTogether / 2) return;
    for (size_t first = 0; first < end;) {
      const size_t level_end = end;
      for (; first < level_end && end + kTogether <= wanted_.size(); ++first) {
        const ExitId exit = first_exit_[wanted_[first]];
        end = fetch_unseen(exit, exit + std::min(kTogether, first_exit_[wanted_[first] + 1] - exit), end);
      }
      for (size_t index = level_end; index < end; ++index) prefetch(targets_ + first_exit_[wanted_[index]]);
      if (first < level_end) break;
    }
  }

  /// Adds the targets that are new to `wanted_`, from `count` on, and returns the new count.
  size_t fetch_unseen(ExitId first, ExitId end, size_t count) {
    const size_t before = count;
    for (ExitId exit = first; exit < end; ++exit) {
      wanted_[count] = std::min(targets_[exit], top_);
      count += seen_.test(wanted_[count]) ? 0 : 1;
    }
    for (size_t index = before; index < count; ++index) prefetch(first_exit_ + wanted_[index]);
    return count;
  }

  const ExitId* first_exit_;
  ClusterId* targets_;
  ClusterId top_;
  ClusterSearch& found_;
  Bitset seen_;
  BulkArray<Frame> stack_;
  std::array<ClusterId, 16 * kTogether> wanted_{};
};

/// The times of what the search first reached from one root.
struct RootSpan {
  Time first = 0;
  Time end = 0;
  Time first_of_tier = 0;
};

std::vector<RootSpan> spans_of_roots(std::span<const Root> roots, const ClusterSearch& found) {
  const Time* root_times = found.times.end() - 1 - roots.size();
  std::vector<RootSpan> spans = {{0, 1, 0}};
  for (size_t root = 0; root < roots.size(); ++root) {
    const bool continues_tier = root > 0 && roots[root].tier == roots[root - 1].tier;
    spans.back().end = root_times[root];
    spans.push_back({root_times[root], static_cast<Time>(found.entries.size()),
                     continues_tier ? spans.back().first_of_tier : root_times[root]});
  }
  return spans;
}

void lower_to(SearchPlace& place, SearchPlace candidate) {
  const std::atomic_ref shared(place);
  for (SearchPlace known = shared.load(std::memory_order_relaxed);
       candidate < known && !shared.compare_exchange_weak(known, candidate, std::memory_order_relaxed);) {
  }
}

/// Turns each exit of some clusters that leads to an earlier one into that one's time. It erases the others, whose
/// effect on the semidominator is known at once. `under_top` gets the times whose semidominator is the top.
[[gnu::flatten, gnu::noinline]] void sort_out_exits(ClusterGraph& graph, size_t first, size_t end,
                                                    std::span<const RootSpan> spans, ClusterSearch& found,
                                                    Bitset& under_top) {
  ClusterId* const targets = graph.targets.data();
  const ClusterId top = graph.top();
  const ExitId end_exit = graph.first_exit[end];
  for (ExitId exit = graph.first_exit[first]; exit < end_exit; ++exit) {
    if (end_exit - exit > kExitsAhead) prefetch(&found.times[std::min(targets[exit + kExitsAhead], top)]);
    targets[exit] = found.times[std::min(targets[exit], top)];
  }
  std::vector<std::pair<Time, SearchPlace>> forward;
  const auto flush = [&] {
    for (const auto& [to, place] : forward) lower_to(found.semidominators[to], place);
    forward.clear();
  };
  RootSpan span;
  for (size_t cluster = first; cluster < end; ++cluster) {
    const Time from = found.times[cluster];
    if (from < span.first || from >= span.end) span = *std::ranges::upper_bound(spans, from, {}, &RootSpan::end);
    for (ExitId exit = graph.first_exit[cluster], last = graph.first_exit[cluster + 1]; exit < last; ++exit) {
      const Time to = targets[exit];
      targets[exit] = to - span.first < from - span.first ? to : 0;
      if (to > from) {
        if (from == 0) continue;
        prefetch(&found.semidominators[to]);
        forward.emplace_back(to, place_of(from, exit));
        if (forward.size() == 4 * kExitsAhead) flush();
      } else if (to - span.first_of_tier < span.first - span.first_of_tier) {
        // Two roots reach it, by paths that share nothing.
        under_top.insert_shared(to);
      }
    }
  }
  flush();
}

/// It erases the exits that can change nothing any more.
[[gnu::noinline]] void count_sources(std::span<Time> targets, const Bitset& under_top, ClusterSearch& found) {
  std::array<Time, 1024> kept{};
  for (size_t done = 0; done < targets.size(); done += kept.size()) {
    size_t count = 0;
    for (Time& to : targets.subspan(done, std::min(kept.size(), targets.size() - done))) {
      kept[count] = to = under_top.test(to) ? 0 : to;
      count += to != 0 ? 1 : 0;
    }
    for (size_t index = 0; index < count; ++index) {
      if (index + kExitsAhead < count) prefetch(&found.first_source[kept[index + kExitsAhead]]);
      std::atomic_ref(found.first_source[kept[index]]).fetch_add(1, std::memory_order_relaxed);
    }
  }
}

/// Before, `first_source` has where the sources of each time end.
[[gnu::flatten, gnu::noinline]] void list_sources(const ClusterGraph& graph, size_t first, size_t end,
                                                  ClusterSearch& found) {
  const Time* const targets = graph.targets.data();
  // Each has the target's time at first, and then its slot among the sources.
  std::vector<std::pair<uint32_t, Time>> kept(1024);
  size_t count = 0;
  const auto flush = [&] {
    for (size_t index = 0; index < count; ++index) {
      if (index + kExitsAhead < count) prefetch(&found.first_source[kept[index + kExitsAhead].first]);
      kept[index].first =
          std::atomic_ref(found.first_source[kept[index].first]).fetch_sub(1, std::memory_order_relaxed) - 1;
      prefetch(&found.sources[kept[index].first]);
    }
    // An atomic operation waits for the stores before it, so those come last.
    for (const auto& [slot, time] : std::span(kept).first(std::exchange(count, 0))) found.sources[slot] = time;
  };
  for (size_t cluster = first; cluster < end; ++cluster) {
    const Time from = found.times[cluster];
    for (ExitId exit = graph.first_exit[cluster], last = graph.first_exit[cluster + 1]; exit < last; ++exit) {
      kept[count] = {targets[exit], from};
      count += targets[exit] != 0 ? 1 : 0;
      if (count == kept.size()) flush();
    }
  }
  flush();
}

}  // namespace

ClusterSearch search_clusters(ClusterGraph& graph, std::span<const Root> roots, const Work& work) {
  require_memory((sizeof(Time) + 2 * sizeof(SearchPlace) + sizeof(uint32_t)) * graph.size());
  ClusterSearch found{BulkArray<Time>(graph.size()), BulkArray<SearchPlace>(graph.size(), PageUse::InOrder)};
  // The search has one thread, so all of them take its page faults first.
  work.for_ranges(graph.size(), [&](size_t first, size_t end, unsigned) {
    std::fill(found.times.begin() + first, found.times.begin() + end, 0);
    std::fill(found.entries.begin() + first, found.entries.begin() + end, SearchPlace::InTop);
  });
  DepthFirstSearch(graph, found).run();

  found.semidominators = BulkArray<SearchPlace>(found.entries.size());
  found.first_source = BulkArray<uint32_t>(found.entries.size() + 1);
  work.for_ranges(found.entries.size(), [&](size_t first, size_t end, unsigned) {
    std::copy(found.entries.begin() + first, found.entries.begin() + end, found.semidominators.begin() + first);
  });
  const std::vector<RootSpan> spans = spans_of_roots(roots, found);
  Bitset under_top(found.entries.size());
  work.for_ranges(graph.size(), [&](size_t first, size_t end, unsigned) {
    sort_out_exits(graph, first, end, spans, found, under_top);
  });
  for (size_t word = 0; word < under_top.words().size(); ++word)
    for_each_bit(under_top.words()[word], word * 64,
                 [&](size_t time) { found.semidominators[time] = SearchPlace::InTop; });
  work.for_ranges(graph.targets.size(), [&](size_t first, size_t end, unsigned) {
    count_sources({graph.targets.data() + first, end - first}, under_top, found);
  });
  std::inclusive_scan(found.first_source.begin(), found.first_source.end(), found.first_source.begin());
  require_memory(sizeof(Time) * found.first_source.back());
  found.sources = BulkArray<Time>(found.first_source.back());
  work.for_ranges(graph.size(), [&](size_t first, size_t end, unsigned) { list_sources(graph, first, end, found); });
  graph.targets = {};
  graph.first_exit = {};
  return found;
}

}  // namespace heaproot
