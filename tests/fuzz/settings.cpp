#include "analysis/gate/budget.h"
#include "analysis/settings/rules_file.h"
#include "tests/fuzz/targets.h"

namespace heaproot::fuzz {
namespace {

/// As a budget and as rules, since a user may give either file in place of the other.
bool run_settings(ByteView input) {
  const Result<Budget> budget = parse_budget(as_text(input), "fuzz.toml");
  HolderRules rules;
  const Status added = rules.add(as_text(input), "fuzz.toml");
  for (const KnownHolder& row : rules.rows()) {
    require(!row.shape.advice.empty(), "a rule has advice");
    matches_name(row.field, "Shop.Cache._items");
  }
  return budget || added;
}

std::vector<std::string> settings_seeds() {
  return {
      "[[holder]]\nfield = \"Cache<T>._items\"\nholds = \"Shop.*\"\nentry = \"page\"\nblame = \"user\"\nadvice = "
      "\"Évitez.\"\n",
      "max_growth = 10 MB\nno_live = [\"Cart\"]\n[[allow]]\npath = \"A.b -> C\"\nreason = \"Known\"\n"};
}

}  // namespace

Target settings_target() { return {"settings", run_settings, settings_seeds}; }

}  // namespace heaproot::fuzz
