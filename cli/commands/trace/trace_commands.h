// The `trace` family, and the options that its members share.
#pragma once

#include "analysis/traces/allocation_sites.h"
#include "cli/command_list.h"
#include "reports/traces/stack_exports.h"

namespace heaproot {

std::unique_ptr<Command> make_trace_collect_command();
std::unique_ptr<Command> make_trace_gc_command();
std::unique_ptr<Command> make_trace_alloc_command();
std::unique_ptr<Command> make_trace_requests_command();
std::unique_ptr<Command> make_trace_exceptions_command();
std::unique_ptr<Command> make_trace_contention_command();
std::unique_ptr<Command> make_trace_stacks_command();
std::unique_ptr<Command> make_trace_jit_command();
std::unique_ptr<Command> make_trace_events_command();
std::unique_ptr<Command> make_trace_counters_command();

/// A question about one process in a trace file.
class TraceFileCommand : public Command {
 public:
  std::vector<std::string> inputs() const override { return {trace_.path}; }

 protected:
  /// The file and `--process`, and then `more`.
  std::vector<Option> trace_options(const std::vector<Option>& more = {});
  const TraceInput& trace() const { return trace_; }

 private:
  TraceInput trace_;
};

Option trace_file_option(std::string& path);

/// `--speedscope` and `--folded`.
std::vector<Option> export_options(StackExports& exports);
Status check_exports(const StackExports& exports, const std::string& input);

/// `--trace`, for the commands on heaps.
struct TraceChoice {
  std::optional<std::string> path;
  std::string process;

  std::vector<Option> options();
  /// Nothing without `--trace`. Call it before the heap is read, so that a wrong file fails at once.
  Result<std::optional<AllocationIndex>> read(const Work& work) const;
  /// For `Command::inputs`.
  std::vector<std::string> with_trace(std::vector<std::string> others) const;
};

/// A bare number counts seconds.
Result<std::optional<std::chrono::microseconds>> parse_recording_time(const std::optional<std::string>& text);

}  // namespace heaproot
