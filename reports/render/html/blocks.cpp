#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "reports/render/html/markup.h"

namespace heaproot::html {
namespace {

constexpr size_t kLongestHeading = 100;
constexpr size_t kLongestShortCell = 24;

struct ToneWord {
  std::string_view word;
  std::string_view tone;
};

constexpr auto kToneWords = std::to_array<ToneWord>({{"critical", "bad"},
                                                     {"error", "bad"},
                                                     {"high", "bad"},
                                                     {"leak", "bad"},
                                                     {"warning", "unsure"},
                                                     {"medium", "unsure"},
                                                     {"inconclusive", "unsure"},
                                                     {"low", "calm"},
                                                     {"info", "calm"},
                                                     {"note", "calm"},
                                                     {"pass", "good"}});

size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(' '), line.size()); }

std::string_view column_class(const Table& table, size_t column) {
  const Table::Content content = table.columns[column].content;
  if (content != Table::Content::Text) return content == Table::Content::Number ? "number" : "name";
  // Spare width goes to names and sentences, not to a column of addresses.
  const auto fits = [&](const auto& row) { return column >= row.size() || row[column].size() <= kLongestShortCell; };
  return column + 1 < table.columns.size() && std::ranges::all_of(table.rows, fits) ? "short" : "";
}

std::string cell_markup(std::string_view cell, std::string_view classes, const Jumps& jumps, const Linker& linker) {
  for (const auto& [word, tone] : kToneWords) {
    if (classes == "short" && cell == word) return element("td", classes, element("b", tone, word));
  }
  if (classes != "name") return element("td", classes, linked(prose(cell), jumps, linker));
  // Leading spaces are a tree's indentation, which means nothing once the rows are sorted.
  const size_t indent = indent_of(cell);
  if (indent == 0) return element("td", classes, linked(text(cell), jumps, linker));
  const std::string spaces = element("span", "indent", cell.substr(0, indent));
  return element("td", classes, element("div", "", spaces + linked(text(cell.substr(indent)), jumps, linker)));
}

/// The class for an item's figures, from a word of severity among them or else from their sign.
std::string_view tone_of(std::string_view figures) {
  const std::string words = " " + ascii_lowercase(figures) + " ";
  for (const auto& [word, tone] : kToneWords) {
    if (contains(words, " " + std::string(word) + " ")) return tone;
  }
  if (figures.starts_with('~')) figures.remove_prefix(1);
  if (figures.starts_with('-')) return "calm";
  return figures.starts_with('+') ? "grew" : "plain";
}

std::string lane_markup(std::span<const std::string> steps, std::string_view classes) {
  std::string lane;
  for (const std::string& step : steps) lane += element("li", "", element("code", "", text(step)));
  return element("ol", classes, lane);
}

/// A lane for each holder, all of which end in the last step. The style sheet draws the edges.
std::string graph_markup(const Item& item) {
  if (item.path.empty()) return "";
  const bool converges = !item.other_paths.empty();
  if (!converges) return element("div", "graph", lane_markup(item.path, "lane whole"));
  std::string graph = lane_markup(std::span(item.path).first(item.path.size() - 1), "lane");
  graph += element("div", "target", element("code", "", text(item.path.back())));
  for (const std::vector<std::string>& other : item.other_paths)
    graph += lane_markup(other, "lane other") + element("div", "join", "");
  return element("div", "graph converging", graph);
}

std::string item_markup(const Item& item, bool ranked, const Linker& linker) {
  std::string_view tone = tone_of(item.figures);
  // An item without a rank grew but is not taken for a leak, so it gets no warning colour.
  if (tone == "grew" && !ranked) tone = "plain";
  std::string head;
  if (!item.figures.empty()) head += element("span", "figures", text(item.figures.substr(indent_of(item.figures))));
  head += element("div", "",
                  element("strong", "", text(item.name)) + " " +
                      element("span", "note", prose(item.note_in_words.empty() ? item.note : item.note_in_words)));
  std::string details;
  for (const std::string& detail : item.details) details += element("li", "", prose(detail));
  if (!details.empty()) details = element("ul", "details", details);
  const std::string finding = item.finding.empty() ? "" : element("p", "finding", prose(item.finding));
  const std::string fix =
      item.fix.empty() ? "" : element("p", "fix", element("b", "", "What to do") + " " + prose(item.fix));
  return element("li", tone,
                 element("div", "head", head) + graph_markup(item) + finding + details + fix +
                     jumps_markup(item.jumps, linker)) +
         "\n";
}

/// With a last cell for the jumps that no other cell stands for, if the table has such a column.
std::string row_markup(const Table& table, size_t row, std::span<const std::string_view> classes, bool has_jumps,
                       const Linker& linker) {
  static const Jumps kNone;
  std::string cells;
  Jumps further;
  for (size_t column = 0; column < classes.size(); ++column) {
    const auto found = table.jumps.find({row, column});
    const Jumps& jumps = found != table.jumps.end() ? found->second : kNone;
    cells += cell_markup(column < table.rows[row].size() ? std::string_view(table.rows[row][column]) : "",
                         classes[column], jumps, linker);
    if (!jumps.empty()) further.insert(further.end(), jumps.begin() + 1, jumps.end());
  }
  if (has_jumps) cells += element("td", "go", jumps_markup(further, linker));
  return element("tr", table.sums.contains(row) ? "sum" : "", cells) + "\n";
}

}  // namespace

std::string markup_of(const Paragraph& paragraph, const Linker& /*linker*/) {
  const std::string_view line = std::string_view(paragraph.text).substr(indent_of(paragraph.text));
  if (line.ends_with(':') && line.size() <= kLongestHeading)
    return element("h2", "", prose(line.substr(0, line.size() - 1)));
  return element("p", "", prose(line));
}

std::string markup_of(const Table& table, const Linker& linker) {
  std::vector<std::string_view> classes;
  std::string head;
  for (const Table::Column& column : table.columns) {
    classes.push_back(column_class(table, classes.size()));
    head += element("th", classes.back(), text(column.title));
  }
  const bool has_jumps =
      linker && std::ranges::any_of(table.jumps, [](const auto& cell) { return cell.second.size() > 1; });
  if (has_jumps) head += element("th", "go", "");
  const bool titled = std::ranges::any_of(table.columns, [](const auto& column) { return !column.title.empty(); });
  head = titled ? element("thead", "", element("tr", "", head)) : "";
  std::string body;
  for (size_t row = 0; row < table.rows.size(); ++row) body += row_markup(table, row, classes, has_jumps, linker);
  return element("div", "table", element("div", "rows", element("table", "", head + element("tbody", "", body))));
}

std::string markup_of(const ItemList& list, const Linker& linker) {
  std::string items;
  for (const Item& item : list.items) items += item_markup(item, list.numbered, linker);
  return element(list.numbered ? "ol" : "ul", "items", items);
}

}  // namespace heaproot::html
