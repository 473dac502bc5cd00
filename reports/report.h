// The answer to a command, as data. A view fills it from a typed answer, and renderers only draw it.
#pragma once

#include <nlohmann/json.hpp>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/result.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "reports/figure.h"

namespace heaproot {

using Json = nlohmann::ordered_json;

struct Paragraph {
  std::string text;
};

struct Table {
  enum class Content : uint8_t { Number, Text, Name };
  struct Column {
    std::string title;
    Content content = Content::Number;
  };

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
  /// The rows that add others up, or stand for those that are left out. They are never sorted.
  std::set<size_t> sums;
  /// By row and column.
  std::map<std::pair<size_t, size_t>, Jumps> jumps;

  void add_sum(std::vector<std::string> row) {
    sums.insert(rows.size());
    rows.push_back(std::move(row));
  }
  /// Gives a cell of the last row the jumps that `make()` returns, unless the table is longer than any page.
  void link(size_t column, const auto& make) {
    constexpr size_t kMostLinkedRows = 1000;
    if (rows.size() <= kMostLinkedRows) jumps[{rows.size() - 1, column}] = make();
  }
};

/// A ranked finding: one line to scan, and a few beneath it.
struct Item {
  std::string figures;
  std::string name;
  std::string note;
  /// Shown as one line, with arrows.
  std::vector<std::string> path;
  std::vector<std::string> details;
  /// From a root to each other holder of the same objects. Only HTML draws them, so `details` must name them too.
  std::vector<std::vector<std::string>> other_paths;
  /// What was found, which comes before `details`, and what to do about it, which comes after. Each may be empty.
  std::string finding;
  std::string fix;
  /// For HTML, if `note` has codes.
  std::string note_in_words;
  Jumps jumps;

  /// `details` between `finding` and `fix`.
  std::vector<std::string> lines() const;
};

struct ItemList {
  bool numbered = true;
  std::vector<Item> items;
};

using Block = std::variant<Paragraph, Table, ItemList>;

/// For CSV: the members named by `columns` of each object in `rows`.
struct Records {
  std::vector<std::string> columns;
  Json rows = Json::array();
};

/// Of a gate, or of triage.
struct Verdict {
  enum class Tone : uint8_t { Good, Bad, Unsure };
  Tone tone = Tone::Unsure;
  /// A word or two: "Leak".
  std::string label;
};

/// Where a page lies in a longer list.
struct Paging {
  uint64_t offset = 0;
  uint64_t shown = 0;
  uint64_t total = 0;
};

struct GateAnswer;

struct Report {
  std::string command;
  /// One sentence.
  std::string summary;
  /// For programs. Its fields are a contract: see docs/json.md.
  Json result = Json::object();
  /// For people.
  std::optional<Verdict> verdict;
  std::vector<Block> blocks;
  /// Only if `ViewOptions::figures` asked for them.
  std::vector<Figure> figures;
  /// Whether they are the answer, and so come before the blocks.
  bool figures_lead = false;
  Records records;
  /// Of a gate alone, for JUnit and SARIF.
  std::shared_ptr<const GateAnswer> gate;
  Warnings warnings;
  std::vector<Hint> hints;
  /// What the report is of, for a page that is read far from its command: "Input" and its name, and the like.
  std::vector<std::pair<std::string, std::string>> about;
  /// The same in a few words, for its title.
  std::string subject;

  /// These three are for the explorer.
  Jumps jumps;
  std::optional<Paging> paging;
  /// Whether it lacks a part because of `ViewOptions::in_a_hurry`.
  bool is_provisional = false;

  bool complete() const;
  /// Also takes over their hints.
  void add_warnings(const Warnings& more);
};

}  // namespace heaproot
