#include <fmt/format.h>

#include "base/text.h"
#include "reports/render/render.h"

namespace heaproot {
namespace {

std::string escaped(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&#~$@").find(letter) != std::string_view::npos) out += '\\';
    out += letter;
  }
  return out;
}

std::string code(std::string_view text) {
  if (text.empty()) return "";
  std::string fence = "`";
  while (contains(text, fence)) fence += '`';
  const std::string_view space = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, space, printable(text));
}

std::string table_cell(const std::string& text, Table::Content content) {
  if (content != Table::Content::Name) return escaped(text);
  // Leading spaces are a tree's indentation, and a bar ends a cell even inside code.
  const size_t indent = std::min(text.find_first_not_of(' '), text.size());
  std::string cell;
  for (size_t count = 0; count < indent; ++count) cell += "&nbsp;";
  for (const char letter : code(std::string_view(text).substr(indent)))
    cell += letter == '|' ? "\\|" : std::string(1, letter);
  return cell;
}

struct MarkdownWriter {
  std::string out;

  void operator()(const Paragraph& paragraph) { out += escaped(paragraph.text) + "\n\n"; }

  void operator()(const Table& table) {
    for (const Table::Column& column : table.columns) out += "| " + escaped(column.title) + " ";
    out += "|\n";
    for (const Table::Column& column : table.columns) out += column.content == Table::Content::Number ? "|--:" : "|---";
    out += "|\n";
    for (const auto& row : table.rows) {
      for (size_t index = 0; index < row.size(); ++index)
        out += "| " + table_cell(row[index], table.columns[index].content) + " ";
      out += "|\n";
    }
    out += "\n";
  }

  void operator()(const ItemList& list) {
    for (size_t index = 0; index < list.items.size(); ++index) {
      const Item& item = list.items[index];
      const std::string marker = list.numbered ? fmt::format("{}. ", index + 1) : "- ";
      const std::string indent(marker.size(), ' ');
      out += fmt::format("{}**{}** {} {}\n", marker, escaped(item.figures), code(item.name), escaped(item.note));
      if (!item.path.empty())
        out += fmt::format("{}- {}\n", indent, code(fmt::to_string(fmt::join(item.path, " -> "))));
      for (const std::string& detail : item.lines()) out += fmt::format("{}- {}\n", indent, escaped(detail));
    }
    out += "\n";
  }
};

}  // namespace

std::string render_markdown(const Report& report) {
  MarkdownWriter writer{fmt::format("## heaproot {}", report.command)};
  if (report.verdict) writer.out += fmt::format(": {}\n\n{}", report.verdict->label, escaped(report.summary));
  writer.out += "\n\n";
  for (const Warning& warning : report.warnings) {
    writer.out +=
        fmt::format("> **{}:** {}\n\n", warning.partial ? "Partial answer" : "Warning", escaped(warning.message));
  }
  for (const Block& block : report.blocks) std::visit(writer, block);
  for (const Hint& hint : report.hints)
    writer.out += fmt::format("{} {}\n\n", escaped(hint.message), code(hint.command));
  writer.out.pop_back();
  return writer.out;
}

}  // namespace heaproot
