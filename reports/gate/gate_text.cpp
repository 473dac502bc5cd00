#include "reports/gate/gate_text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "heapgraph/framework/route.h"
#include "heapgraph/step_labels.h"

namespace heaproot {

std::string_view outcome_name(Outcome outcome) {
  return outcome == Outcome::Pass ? "pass" : outcome == Outcome::Leak ? "leak" : "inconclusive";
}

std::string_view unit_name(BudgetUnit unit) {
  return unit == BudgetUnit::Size ? "bytes" : unit == BudgetUnit::SizePerRound ? "bytes_per_round" : "instances";
}

std::string format_amount(int64_t amount, BudgetUnit unit, bool as_change) {
  if (unit == BudgetUnit::Instances) return format_count(amount, "instance");
  return (as_change ? format_bytes_change(amount) : format_bytes(amount)) +
         (unit == BudgetUnit::SizePerRound ? " a round" : "");
}

std::string format_limit(uint64_t most, BudgetUnit unit) {
  return format_amount(static_cast<int64_t>(std::min<uint64_t>(most, INT64_MAX)), unit, false);
}

std::string_view doubt_text(Doubt doubt) {
  switch (doubt) {
    case Doubt::IncompleteInput: return "an input is incomplete";
    case Doubt::WithinSampleError:
      return "it is estimated from a sample, and the budget lies within its error bound; use exact snapshots";
    case Doubt::LateJump:
      return "it grew only in the last round or a few of them, so it may be a one-off; run more rounds";
    case Doubt::LevellingOff:
      return "it grows less with each round, as a cache does that is filling; warm up for longer";
    case Doubt::Restarted:
      return "it grew with each round, lost that at once and grew again, so either its owner was replaced, as by a "
             "second host, or it is emptied now and then; run more rounds with one owner";
    case Doubt::TypeMayBeMistyped:
      return "no object matches, and the inputs do not list every loaded type, so the name may be mistyped; use dumps "
             "with their assemblies, or new snapshots";
    case Doubt::MayBeTransient:
      return "only a word on a stack or the finalization queue holds them, which may not last; collect garbage before "
             "the snapshot, as a checkpoint does";
    case Doubt::None: break;
  }
  return "";
}

std::string violation_message(const Check& check, const Violation& found) {
  const std::string subject = found.subject.empty() ? "The live heap" : found.subject;
  const std::string measured = format_amount(found.measured, found.unit, false);
  std::string message = found.unit == BudgetUnit::Instances ? fmt::format("{} has {} alive", subject, measured)
                        : found.measured < 0                ? subject + " shrank"
                                                            : fmt::format("{} grew by {}", subject, measured);
  if (found.error > 0) message += ", give or take " + format_limit(found.error, found.unit);
  message +=
      fmt::format("; {} permits {}", check.rule, found.budget == 0 ? "none" : format_limit(found.budget, found.unit));
  if (found.root != nullptr && found.root->name != found.subject) message += ". The main holder is " + found.root->name;
  return message + (found.is_certain() ? "." : fmt::format(". This is not certain: {}.", doubt_text(found.doubt)));
}

std::vector<std::string> violation_lines(const Check& check, const Violation& found) {
  std::vector<std::string> lines = {violation_message(check, found)};
  if (!found.path.empty()) lines.push_back(fmt::format("Path: {}", fmt::join(labels_of(route_of(found.path)), " -> ")));
  if (found.root != nullptr && !found.root->advice().empty()) lines.emplace_back(found.root->advice());
  return lines;
}

std::string check_title(const std::string& rule, const std::string& subject, const std::string& series) {
  return rule + (subject.empty() ? "" : " " + subject) + (series.empty() ? "" : " in " + series);
}

}  // namespace heaproot
