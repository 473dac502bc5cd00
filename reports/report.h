// The answer to a command, as data. A view fills it from a typed answer, and renderers only draw it.
#pragma once

#include <nlohmann/json.hpp>

#include <memory>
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
  Records records;
  /// Of a gate alone, for JUnit and SARIF.
  std::shared_ptr<const GateAnswer> gate;
  Warnings warnings;
  std::vector<Hint> hints;

  bool complete() const;
  /// Also takes over their hints.
  void add_warnings(const Warnings& more);
};

}  // namespace heaproot
