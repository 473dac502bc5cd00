// What a trace that has just been recorded holds, so that a user learns at once whether it is of use.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/traces/process_trace.h"
#include "traces/ipc/providers.h"

namespace heaproot {

struct RecordedTrace {
  TraceSubject trace;
  Bytes file_bytes = 0;
  /// Whether the recording ended because the process did.
  bool process_ended = false;
  /// Those that were asked for.
  std::vector<traces::Provider> providers;
  /// The kinds of events that came.
  std::set<traces::Meaning> meanings;
};

/// Notes which types of event a trace has. It asks for no event, so reading costs little.
class EventInventory final : public traces::EventSink {
 public:
  bool wants(const traces::EventType& type) override;
  void on_event(const traces::Event& /*event*/) override {}

  const std::set<traces::Meaning>& meanings() const { return meanings_; }
  /// One for each of `providers` that sent nothing and may be misspelt. The runtime accepts any name, because an
  /// EventSource may be created later.
  Warnings silent_provider_warnings(const std::vector<traces::Provider>& providers) const;

 private:
  std::set<traces::Meaning> meanings_;
  std::set<std::string> lowercase_providers_;
};

}  // namespace heaproot
