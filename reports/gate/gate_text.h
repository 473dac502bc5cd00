// The words for a gate's checks and violations, the same in every format.
#pragma once

#include "analysis/gate/gate.h"

namespace heaproot {

/// The spellings in JSON.
std::string_view outcome_name(Outcome outcome);
std::string_view unit_name(BudgetUnit unit);

/// "12 instances", "+4.0 KB a round".
std::string format_amount(int64_t amount, BudgetUnit unit, bool as_change);
std::string format_limit(uint64_t most, BudgetUnit unit);

/// The end of a sentence that starts "This is not certain:".
std::string_view doubt_text(Doubt doubt);
std::string violation_message(const Check& check, const Violation& found);
/// May be empty.
std::string violation_advice(const Violation& found);

/// The summary of a pass: what was judged, and what grew beside it.
std::string pass_sentences(const HeapSeries& series, const Judgement& judgement);

/// The message, and the path and the advice where there are any.
std::vector<std::string> violation_lines(const Check& check, const Violation& found);

/// The same from run to run, so that a CI server can follow it. `subject` and `series` may be empty.
std::string check_title(const std::string& rule, const std::string& subject, const std::string& series);

}  // namespace heaproot
