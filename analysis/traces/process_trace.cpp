#include "analysis/traces/process_trace.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "traces/input/trace_file.h"

namespace heaproot {
namespace {

class ForwardingSink final : public traces::EventSink {
 public:
  ForwardingSink(Needs required, bool (*filter)(const traces::EventType&),
                 const std::function<void(const traces::Event&)>& receiver)
      : needs_(required), filter_(filter), receiver_(receiver) {}

  Needs needs() const override { return needs_; }

  bool wants(const traces::EventType& type) override { return filter_(type); }
  void on_event(const traces::Event& event) override { receiver_(event); }

 private:
  Needs needs_;
  bool (*filter_)(const traces::EventType&);
  const std::function<void(const traces::Event&)>& receiver_;
};

std::string process_label(uint32_t pid, const traces::TraceFacts& facts) {
  const auto name = facts.process_names.find(pid);
  return name == facts.process_names.end() ? std::to_string(pid) : fmt::format("{} ({})", pid, name->second);
}

/// `choice` is an id, a name, or empty for any.
bool is_chosen_process(const std::string& choice, uint32_t pid, const traces::TraceFacts& facts) {
  if (choice.empty() || choice == std::to_string(pid)) return true;
  const auto name = facts.process_names.find(pid);
  if (name == facts.process_names.end()) return false;
  const std::string known = ascii_lowercase(name->second);
  const std::string typed = ascii_lowercase(choice);
  return typed == known || typed == known + ".exe" || typed == known + ".dll";
}

}  // namespace

Result<traces::TraceFacts> scan_trace(const std::string& path, const Work& work, traces::EventSink::Needs needs,
                                      bool (*wants)(const traces::EventType&),
                                      const std::function<void(const traces::Event&)>& on_event) {
  ForwardingSink sink(needs, wants, on_event);
  return traces::read_trace_file(path, sink, work);
}

Status choose_process(const TraceInput& input, TraceSubject& subject) {
  std::vector<std::string> all;
  std::vector<std::string> matching;
  std::optional<uint32_t>& best = subject.pid;
  for (const auto& [pid, count] : subject.counts) {
    all.push_back(process_label(pid, subject.facts));
    if (!is_chosen_process(input.process, pid, subject.facts)) continue;
    matching.push_back(fmt::format("{} with {}", all.back(), format_count(count)));
    if (!best || count > subject.counts.at(*best)) best = pid;
  }
  if (!best && !all.empty()) {
    return fail(ErrorCode::Usage, fmt::format("{} has no such events of a process {}; it has those of {}", input.path,
                                              input.process, fmt::join(all, ", ")));
  }
  if (matching.size() > 1) {
    subject.warnings.push_back({"several_processes",
                                fmt::format("this is about process {}, the busiest of {}; choose another with {}",
                                            *best, fmt::join(matching, ", "), input.process_option),
                                false});
  }
  return {};
}

Warnings TraceSubject::all_warnings() const {
  Warnings all = facts.warnings();
  all.insert(all.end(), warnings.begin(), warnings.end());
  return all;
}

}  // namespace heaproot
