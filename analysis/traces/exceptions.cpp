#include "analysis/traces/exceptions.h"

#include "analysis/traces/event_names.h"
#include "traces/exception_history.h"

namespace heaproot {

Result<ThrownExceptions> find_exceptions(const TraceInput& input, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::ExceptionHistory>(input, work));
  ThrownExceptions found{.trace = std::move(trace.subject), .count = trace.history.count()};
  for (const auto& [name, type] : trace.history.types()) {
    found.types.push_back({group_stacks(name.empty() ? "[unnamed type]" : respell_event_name(name), type.stacks,
                                        trace.history.stack_table(), found.names),
                           type.first_message});
  }
  sort_heaviest_first(found.types);
  std::ranges::move(naming_warnings(found.types, found.names), std::back_inserter(found.trace.warnings));
  return found;
}

}  // namespace heaproot
