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

std::string cell_markup(std::string_view cell, std::string_view classes) {
  for (const auto& [word, tone] : kToneWords) {
    if (classes == "short" && cell == word) return element("td", classes, element("b", tone, word));
  }
  if (classes != "name") return element("td", classes, prose(cell));
  // Leading spaces are a tree's indentation, which means nothing once the rows are sorted.
  const size_t indent = indent_of(cell);
  if (indent == 0) return element("td", classes, text(cell));
  const std::string spaces = element("span", "indent", cell.substr(0, indent));
  return element("td", classes, element("div", "", spaces + text(cell.substr(indent))));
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

std::string item_markup(const Item& item, bool ranked) {
  std::string_view tone = tone_of(item.figures);
  // An item without a rank grew but is not taken for a leak, so it gets no warning colour.
  if (tone == "grew" && !ranked) tone = "plain";
  std::string head;
  if (!item.figures.empty()) head += element("span", "figures", text(item.figures.substr(indent_of(item.figures))));
  head += element("div", "", element("strong", "", text(item.name)) + " " + element("span", "note", prose(item.note)));
  std::string details;
  for (const std::string& detail : item.details) details += element("li", "", prose(detail));
  if (!details.empty()) details = element("ul", "details", details);
  return element("li", tone, element("div", "head", head) + graph_markup(item) + details) + "\n";
}

}  // namespace

std::string markup_of(const Paragraph& paragraph) {
  const std::string_view line = std::string_view(paragraph.text).substr(indent_of(paragraph.text));
  if (line.ends_with(':') && line.size() <= kLongestHeading)
    return element("h2", "", prose(line.substr(0, line.size() - 1)));
  return element("p", "", prose(line));
}

std::string markup_of(const Table& table) {
  std::vector<std::string_view> classes;
  std::string head;
  for (const Table::Column& column : table.columns) {
    classes.push_back(column_class(table, classes.size()));
    head += element("th", classes.back(), text(column.title));
  }
  const bool titled = std::ranges::any_of(table.columns, [](const auto& column) { return !column.title.empty(); });
  head = titled ? element("thead", "", element("tr", "", head)) : "";
  std::string body;
  for (const std::vector<std::string>& row : table.rows) {
    std::string cells;
    for (size_t index = 0; index < table.columns.size(); ++index)
      cells += cell_markup(index < row.size() ? std::string_view(row[index]) : "", classes[index]);
    body += element("tr", "", cells) + "\n";
  }
  return element("div", "table", element("div", "rows", element("table", "", head + element("tbody", "", body))));
}

std::string markup_of(const ItemList& list) {
  std::string items;
  for (const Item& item : list.items) items += item_markup(item, list.numbered);
  return element(list.numbered ? "ol" : "ul", "items", items);
}

}  // namespace heaproot::html
