// Pairs the JIT's events of one process into compilations: each from its start to the load of the method's code.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "traces/runtime_payloads.h"

namespace heaproot::traces {

struct Compilation {
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  uint64_t thread = 0;
  uint32_t il_bytes = 0;
  MethodCode method;

  /// The runtime's name for how far the code was optimised. The view lasts for ever.
  std::string_view tier() const;
};

class JitHistory {
 public:
  static bool wants(const EventType& type);
  /// Events must come in time order.
  void add(const Event& event);
  uint64_t count() const { return finished_.size(); }

  /// In the order in which they ended.
  std::vector<Compilation> take_compilations() { return std::exchange(finished_, {}); }

 private:
  /// By thread and method, since several threads may compile one method at once, and compilations nest on a thread.
  std::map<std::pair<uint64_t, uint64_t>, Compilation> running_;
  std::vector<Compilation> finished_;
};

}  // namespace heaproot::traces
