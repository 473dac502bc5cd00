#include "analysis/traces/event_listing.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "traces/input/trace_file.h"
#include "traces/start_stop_pairs.h"

namespace heaproot {
namespace {

class EventLister final : public traces::EventSink {
 public:
  EventLister(const EventsQuery& query, const ListedEventSink& sink) : query_(query), sink_(sink) {}

  Needs needs() const override { return {.foreign_schemas = true}; }

  bool wants(const traces::EventType& type) override {
    if (query_.filter.matches(type)) {
      const auto kind = kinds_.try_emplace({type.provider, type.name}, EventKindCount{type.provider, type.name}).first;
      matching_types_[&type] = &kind->second;
    }
    // Starts and Stops are paired whether they match or not, or a matching Stop could be given another's Start.
    return matching_types_.contains(&type) || type.opcode != traces::Opcode::Other;
  }

  void on_event(const traces::Event& event) override {
    ListedEvent listed{&event, pairs_.add(event)};
    const auto type = matching_types_.find(event.type);
    const EventFilter& filter = query_.filter;
    if (type == matching_types_.end() || !filter.matches(event)) return;
    const bool is_listed = matched_ >= query_.events.offset && matched_ < query_.events.end() && sink_status_;
    if (is_listed || filter.search) listed.fields = read_event_fields(event, query_.show_values);
    if (filter.search && !filter.search->matches(*event.type, listed.fields)) return;

    ++matched_;
    EventKindCount& kind = *type->second;
    ++kind.count;
    if (listed.duration) {
      ++kind.timed;
      kind.total_ms += traces::to_ms(*listed.duration);
      kind.longest_ms = std::max(kind.longest_ms, traces::to_ms(*listed.duration));
    }
    if (is_listed) sink_status_ = sink_(listed);
  }

  Result<EventCounts> finish(TraceSubject trace) const {
    HR_CHECK(sink_status_);
    EventCounts counts{std::move(trace), matched_, matched_ - std::min<uint64_t>(matched_, query_.events.end())};
    for (const auto& [name, kind] : kinds_) {
      if (kind.count > 0) counts.kinds.push_back(kind);
    }
    std::ranges::stable_sort(counts.kinds, std::greater(), &EventKindCount::count);
    return counts;
  }

 private:
  const EventsQuery& query_;
  const ListedEventSink& sink_;
  Status sink_status_;
  uint64_t matched_ = 0;
  /// By provider and name. The versions of an event are different types of one kind.
  std::map<std::pair<std::string, std::string>, EventKindCount> kinds_;
  std::unordered_map<const traces::EventType*, EventKindCount*> matching_types_;
  traces::StartStopPairs pairs_;
};

}  // namespace

Result<EventCounts> list_events(const std::string& path, const EventsQuery& query, const ListedEventSink& sink,
                                const Work& work) {
  EventLister lister(query, sink);
  HR_TRY(facts, traces::read_trace_file(path, lister, work));
  return lister.finish({path, std::move(facts), query.filter.pid});
}

}  // namespace heaproot
