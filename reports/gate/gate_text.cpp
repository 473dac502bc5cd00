#include "reports/gate/gate_text.h"

#include <fmt/format.h>

#include "analysis/sites/site_finder.h"
#include "base/text.h"
#include "heapgraph/framework/route.h"
#include "heapgraph/step_labels.h"

namespace heaproot {

std::string_view outcome_name(Outcome outcome) {
  return outcome == Outcome::Pass ? "pass" : outcome == Outcome::Leak ? "leak" : "inconclusive";
}

std::string_view unit_name(BudgetUnit unit) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"bytes", "bytes_per_round", "instances", "count", "count_per_round"});
  return kNames[static_cast<size_t>(unit)];
}

std::string format_amount(int64_t amount, BudgetUnit unit, bool as_change) {
  if (unit == BudgetUnit::Instances) return format_count(amount, "instance");
  const char* per = unit == BudgetUnit::SizePerRound || unit == BudgetUnit::CountPerRound ? " a round" : "";
  if (unit >= BudgetUnit::Count) return (as_change ? format_count_change(amount) : format_count(amount)) + per;
  return (as_change ? format_bytes_change(amount) : format_bytes(amount)) + per;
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
    case Doubt::BlocksNotRead:
      return "this allocator's blocks are not read, so it may be freed memory that the allocator keeps";
    case Doubt::NotMeasured:
      return "an input knows only the managed heap, or has a damaged arena; use whole dumps, or new snapshots";
    case Doubt::None: break;
  }
  return "";
}

std::string violation_message(const Check& check, const Violation& found) {
  const bool is_of_root = found.root != nullptr && found.root->name == found.subject;
  const std::string subject = found.subject.empty() ? "The live heap"
                              : is_of_root && check.resource == Limit::Resource::Native
                                  ? "The native memory that " + found.subject + " holds"
                                  : found.subject;
  if (found.doubt == Doubt::NotMeasured)
    return fmt::format("{} was not measured for {}: {}.", subject, check.rule, doubt_text(found.doubt));
  const std::string measured = format_amount(found.measured, found.unit, false);
  std::string message = found.unit == BudgetUnit::Instances ? fmt::format("{} has {} alive", subject, measured)
                        : found.measured < 0                ? subject + " shrank"
                                                            : fmt::format("{} grew by {}", subject, measured);
  if (found.error > 0) message += ", give or take " + format_limit(found.error, found.unit);
  message +=
      fmt::format("; {} permits {}", check.rule, found.budget == 0 ? "none" : format_limit(found.budget, found.unit));
  if (found.root != nullptr && !is_of_root) message += ". The main holder is " + found.root->name;
  if (found.note && !found.note->largest.empty()) message += ". Mostly " + found.note->largest;
  return message + (found.is_certain() ? "." : fmt::format(". This is not certain: {}.", doubt_text(found.doubt)));
}

std::string violation_advice(const Violation& found) {
  return found.root != nullptr ? found.root->advice() : found.note ? found.note->advice : "";
}

std::string pass_sentences(const HeapSeries& series, const Judgement& judgement) {
  std::string text =
      fmt::format("The live heap changed by {} over {}, within the budget.",
                  format_bytes_change(change_of(series.diff.live_bytes)), format_count(series.rounds(), "round"));
  for (const Check& check : judgement.unjudged) {
    const Violation& found = check.violations.front();
    text += fmt::format(" Not judged, for want of a limit such as {}: {}, {}.", check.rule,
                        found.subject.empty() ? "The live heap" : found.subject,
                        format_amount(found.measured, found.unit, true));
  }
  if (!series.memory) return text + " Only the managed heap was judged, since an input knows nothing else.";
  if (!series.memory->knows_blocks()) text += " The allocator's blocks were not read.";
  const MemoryCause cause = series.memory->cause;
  if (is_reserve(cause) || cause == MemoryCause::Unknown || cause == MemoryCause::AwaitingFinalizers) {
    text += fmt::format(" The process grew most in {}, by {}{}.", cause_text(cause),
                        format_bytes(static_cast<Bytes>(series.memory->share_of(cause).bytes)),
                        is_reserve(cause) ? ", which is no leak" : "");
  }
  return text;
}

std::vector<std::string> violation_lines(const Check& check, const Violation& found) {
  std::vector<std::string> lines = {violation_message(check, found)};
  if (!found.path.empty()) lines.push_back(fmt::format("Path: {}", fmt::join(labels_of(route_of(found.path)), " -> ")));
  if (found.note) lines.insert(lines.end(), found.note->evidence.begin(), found.note->evidence.end());
  if (std::string sites = found.root != nullptr ? sites_sentence(found.root->sites) : ""; !sites.empty())
    lines.push_back(std::move(sites));
  if (std::string advice = violation_advice(found); !advice.empty()) lines.push_back(std::move(advice));
  return lines;
}

std::string check_title(const std::string& rule, const std::string& subject, const std::string& series) {
  return rule + (subject.empty() ? "" : " " + subject) + (series.empty() ? "" : " in " + series);
}

}  // namespace heaproot
