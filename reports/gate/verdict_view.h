// Puts judgements into a report: data for programs, and a first screen that says what to fix.
#pragma once

#include "analysis/gate/judgement.h"
#include "reports/gate/gate.h"

namespace heaproot {

class VerdictView {
 public:
  VerdictView(const std::string& command, const Budget& budget, const QueryOptions& options);

  void add(const SeriesInputs& inputs, const HeapSeries& series, const Judgement& judgement);
  /// Makes the verdict inconclusive, unless a sound series shows a leak.
  void add_obstacle(Warning obstacle);

  Report finish();

 private:
  void add_check(const std::string& series_name, const Check& check, bool inputs_sound, ItemList& items, Table& table);
  void add_growth(const SeriesInputs& inputs, const HeapSeries& series);

  const QueryOptions& options_;
  Report report_;
  Outcome outcome_ = Outcome::Pass;
  /// The first thing to say for each outcome.
  std::map<Outcome, std::string> headlines_;
};

}  // namespace heaproot
