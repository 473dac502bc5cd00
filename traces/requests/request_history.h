// Follows the ASP.NET Core requests of one process across awaits and threads. Each is an activity, which flows with the
// execution context, and the runtime says whenever a thread changes to another.
// Memory grows with the routes, the distinct stacks and the requests in flight, and not with their number.
#pragma once

#include <optional>

#include "traces/requests/request_costs.h"
#include "traces/requests/request_events.h"

namespace heaproot::traces {

struct TracedRequest {
  struct Span {
    RequestState state = RequestState::Waiting;
    Nanoseconds end = 0;
  };

  /// Its activity's path.
  std::string id;
  /// Both start with the method.
  std::string route;
  std::string url;
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  RequestCosts costs;
  /// Each starts where the one before ends. Of a request with very many, only the first are kept.
  std::vector<Span> timeline;
};

struct RouteTotals {
  DurationSummary durations;
  RequestCosts costs;
};

struct RequestChoice {
  /// A part of the route in lower case, and an activity's path. Empty for any.
  std::string route;
  std::string id;
  size_t most_slowest = 0;
};

class RequestHistory {
 public:
  RequestHistory() = default;
  explicit RequestHistory(RequestChoice choice) : choice_(std::move(choice)) {}

  static bool wants(const EventType& type);
  /// Events must come in time order.
  void add(const Event& event);
  /// Of those that began, chosen or not.
  uint64_t count() const { return started_; }

  const std::map<std::string, RouteTotals>& routes() const { return routes_; }
  /// The slowest first.
  std::vector<TracedRequest> slowest() const;
  /// They are in no figure.
  uint64_t unfinished() const { return started_ - finished_; }
  /// Without them, running cannot be told from waiting.
  bool has_thread_switches() const { return has_thread_switches_; }
  const StackTable& stack_table() const { return table_; }

 private:
  struct OpenCall {
    RequestState kind;
    std::string text;
    Nanoseconds since;
  };
  struct Active {
    TracedRequest request;
    /// Up to when its time has been charged.
    Nanoseconds charged = 0;
    /// How many of its threads or calls are in each state.
    std::array<int, kRequestStates> doing{};
    std::vector<OpenCall> calls;
  };
  struct Thread {
    /// Empty unless it works on a request.
    std::string request;
    RequestState state = RequestState::Running;
    Nanoseconds waiting_since = 0;
    StackId waiting_at = 0;
  };

  Active* request_of(const Guid& activity, uint32_t pid);
  Active* request_on(const Thread& thread);
  void charge(Active& active, Nanoseconds time) const;
  void change(Active* active, RequestState state, int by, Nanoseconds time) const;
  void move_thread(Thread& thread, Active* to, Nanoseconds time);
  void set_state(Thread& thread, RequestState state, Nanoseconds time);
  void add_runtime_event(const Event& event);
  void add_request_event(const Event& event, RequestEvent what);
  void end_call(Active& active, RequestState kind, Nanoseconds time) const;
  void finish(Active& active, Nanoseconds time);
  void set_paused(std::optional<uint64_t> by, Nanoseconds time);

  RequestChoice choice_;
  StackTable table_;
  std::unordered_map<std::string, Active> active_;
  std::unordered_map<uint64_t, Thread> threads_;
  /// The thread that has stopped all others for a collection.
  std::optional<uint64_t> paused_by_;
  std::map<std::string, RouteTotals> routes_;
  std::multimap<Nanoseconds, TracedRequest> slowest_;
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
  bool has_thread_switches_ = false;
};

}  // namespace heaproot::traces
