#include "traces/requests/request_history.h"

#include <algorithm>
#include <ranges>

#include "base/cursor.h"
#include "base/text.h"
#include "traces/runtime_payloads.h"

namespace heaproot::traces {
namespace {

constexpr size_t kMostRoutes = 2000;
constexpr size_t kMostInFlight = 100'000;
constexpr size_t kMostSpans = 2000;
constexpr size_t kMostOpenCalls = 1000;

constexpr size_t index_of(RequestState state) { return static_cast<size_t>(state); }

}  // namespace

bool RequestHistory::wants(const EventType& type) {
  using enum Meaning;
  constexpr std::array kMeanings = {AllocationTick, ContentionStart, ContentionStop, WaitStart,
                                    WaitStop,       SuspendStart,    RestartStop};
  return std::ranges::count(kMeanings, type.meaning) > 0 || StackTable::names_code(type) || is_request_event(type);
}

void RequestHistory::add(const Event& event) {
  if (StackTable::names_code(*event.type)) return table_.learn(event);
  if (event.type->meaning != Meaning::Other) return add_runtime_event(event);
  if (std::optional<RequestEvent> what = read_request_event(event)) add_request_event(event, std::move(*what));
}

/// The activity may be one within the request's, such as that of an outgoing call.
RequestHistory::Active* RequestHistory::request_of(const Guid& activity, uint32_t pid) {
  if (activity == Guid() || active_.empty()) return nullptr;
  for (std::string path = activity_name(activity, pid); path.size() > 2;
       path.resize(std::min(path.rfind('/'), path.size() - 1))) {
    if (const auto found = active_.find(path); found != active_.end()) return &found->second;
  }
  return nullptr;
}

RequestHistory::Active* RequestHistory::request_on(const Thread& thread) {
  const auto found = thread.request.empty() ? active_.end() : active_.find(thread.request);
  return found != active_.end() ? &found->second : nullptr;
}

void RequestHistory::charge(Active& active, Nanoseconds time) const {
  if (time <= active.charged) return;
  size_t index = paused_by_ ? index_of(RequestState::Gc) : index_of(RequestState::Lock);
  while (!paused_by_ && index < index_of(RequestState::Waiting) && active.doing[index] <= 0) ++index;
  active.request.costs.time[index] += time - std::exchange(active.charged, time);
  std::vector<TracedRequest::Span>& timeline = active.request.timeline;
  if (timeline.size() == kMostSpans) return;
  if (timeline.empty() || index_of(timeline.back().state) != index)
    timeline.push_back({static_cast<RequestState>(index)});
  timeline.back().end = time;
}

void RequestHistory::change(Active* active, RequestState state, int by, Nanoseconds time) const {
  if (active == nullptr) return;
  charge(*active, time);
  active->doing[index_of(state)] += by;
}

void RequestHistory::move_thread(Thread& thread, Active* to, Nanoseconds time) {
  change(request_on(thread), thread.state, -1, time);
  thread.request = to != nullptr ? to->request.id : "";
  thread.state = RequestState::Running;
  change(to, thread.state, 1, time);
}

void RequestHistory::set_state(Thread& thread, RequestState state, Nanoseconds time) {
  Active* active = request_on(thread);
  change(active, std::exchange(thread.state, state), -1, time);
  change(active, state, 1, time);
}

/// O(requests in flight).
void RequestHistory::set_paused(std::optional<uint64_t> by, Nanoseconds time) {
  for (auto& [id, active] : active_) charge(active, time);
  paused_by_ = by;
}

void RequestHistory::add_runtime_event(const Event& event) {
  using enum RequestState;
  constexpr uint32_t kForGc = 1;
  constexpr uint32_t kForGcPreparation = 6;
  Thread& thread = threads_[event.thread];
  Active* active = request_on(thread);
  switch (event.type->meaning) {
    case Meaning::SuspendStart:
      if (const uint32_t reason = Cursor(event.payload).u32(); reason == kForGc || reason == kForGcPreparation)
        set_paused(event.thread, event.time);
      break;
    case Meaning::RestartStop:
      if (paused_by_ == event.thread) set_paused(std::nullopt, event.time);
      break;
    case Meaning::AllocationTick:
      active = request_of(event.activity, event.pid);
      if (const auto sample = active != nullptr ? read_allocation(event) : std::nullopt)
        active->request.costs.allocations[std::string(as_text(sample->type_name))][table_.intern(event)] +=
            {sample->bytes, 1};
      break;
    case Meaning::ContentionStart:
      set_state(thread, Lock, event.time);
      thread.waiting_since = event.time;
      if (active != nullptr) thread.waiting_at = table_.intern(event);
      break;
    case Meaning::ContentionStop:
      if (thread.state != Lock) break;
      set_state(thread, Running, event.time);
      if (active != nullptr)
        active->request.costs.lock_waits[thread.waiting_at] +=
            {static_cast<uint64_t>(event.time - thread.waiting_since), 1};
      break;
    // The wait for a lock has one for a handle inside.
    default:
      if (thread.state != Lock)
        set_state(thread, event.type->meaning == Meaning::WaitStart ? Waiting : Running, event.time);
  }
}

void RequestHistory::add_request_event(const Event& event, RequestEvent what) {
  using enum RequestEvent::Kind;
  if (what.kind == ThreadSwitch) {
    has_thread_switches_ = true;
    return move_thread(threads_[event.thread], request_of(what.activity, event.pid), event.time);
  }
  if (what.kind == Start) {
    ++started_;
    const std::string id = activity_name(event.activity, event.pid);
    if (id.empty() || active_.size() == kMostInFlight) return;
    Active& active =
        active_[id] = {{.id = id, .route = "[no route]", .url = std::move(what.text), .start = event.time}, event.time};
    if (has_thread_switches_) move_thread(threads_[event.thread], &active, event.time);
    return;
  }
  Active* active = request_of(event.activity, event.pid);
  if (active == nullptr) return;
  TracedRequest& request = active->request;
  const RequestState kind =
      what.kind == HttpStart || what.kind == HttpStop ? RequestState::Http : RequestState::Database;
  if (what.kind == Stop) {
    finish(*active, event.time);
  } else if (what.kind == Routed) {
    // An error page that is run in its place is routed again.
    if (request.route.starts_with('[')) request.route = request.url.substr(0, request.url.find(' ') + 1) + what.text;
  } else if (what.kind == HttpStop || what.kind == DatabaseStop) {
    end_call(*active, kind, event.time);
  } else if (active->calls.size() < kMostOpenCalls) {
    change(active, kind, 1, event.time);
    active->calls.push_back({kind, std::move(what.text), event.time});
  }
}

/// The events do not say which call has ended, so of several at once it is taken to be the latest.
void RequestHistory::end_call(Active& active, RequestState kind, Nanoseconds time) const {
  const auto call = std::ranges::find(active.calls.rbegin(), active.calls.rend(), kind, &OpenCall::kind);
  if (call == active.calls.rend()) return;
  change(&active, kind, -1, time);
  // Entity Framework's call has that of its driver inside.
  const auto is_same = [&](const OpenCall& other) { return other.text == call->text; };
  if (kind == RequestState::Http || std::none_of(std::next(call), active.calls.rend(), is_same))
    active.request.costs.add_call(kind, call->text, {static_cast<uint64_t>(time - call->since), 1});
  active.calls.erase(std::next(call).base());
}

void RequestHistory::finish(Active& active, Nanoseconds time) {
  charge(active, time);
  TracedRequest request = std::move(active.request);
  active_.erase(request.id);
  request.duration = time - request.start;
  ++finished_;
  if (!choice_.id.empty() && choice_.id != request.id) return;
  if (!choice_.route.empty() && !contains(ascii_lowercase(request.route), choice_.route)) return;
  if (routes_.size() >= kMostRoutes && !routes_.contains(request.route)) request.route = "[other routes]";
  RouteTotals& route = routes_[request.route];
  route.durations.add(request.duration);
  route.costs += request.costs;
  if (slowest_.size() == choice_.most_slowest && (slowest_.empty() || request.duration <= slowest_.begin()->first))
    return;
  if (slowest_.size() == choice_.most_slowest) slowest_.erase(slowest_.begin());
  const Nanoseconds duration = request.duration;
  slowest_.emplace(duration, std::move(request));
}

std::vector<TracedRequest> RequestHistory::slowest() const {
  std::vector<TracedRequest> all;
  for (const auto& [duration, request] : std::views::reverse(slowest_)) all.push_back(request);
  return all;
}

}  // namespace heaproot::traces
