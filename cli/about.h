// Says what an HTML report is about, since it is read far from the command that made it.
#pragma once

#include <mutex>

#include "heapgraph/heap_input.h"
#include "reports/report.h"

namespace heaproot {

class ReportOrigin {
 public:
  /// For `InputOptions::on_open`, from any thread.
  void note(const ProcessFacts& facts);
  /// Puts the inputs with their times, the processes and the time of the report before what `report` says of itself.
  void describe(std::span<const std::string> inputs, Report& report) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> processes_;
};

}  // namespace heaproot
