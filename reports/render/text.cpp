#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/render/render.h"

namespace heaproot {
namespace {

/// Notes line up after names of up to this width. A longer name shifts only its own note.
constexpr size_t kWidestAlignedName = 48;

enum class Style : uint8_t { Plain = 0, Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

/// Counts the bytes that start a character. `text` may be invalid UTF-8, which utf8::distance would refuse.
size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (static_cast<uint8_t>(byte) & 0xC0) != 0x80; });
}

class TextWriter {
 public:
  explicit TextWriter(bool colour) : colour_(colour) {}

  std::string take() { return std::move(out_); }

  void operator()(const Paragraph& paragraph) {
    separate();
    add(paragraph.text).end_line();
  }

  void operator()(const Table& table) {
    std::vector<std::string> titles;
    std::vector<size_t> widths;
    for (const Table::Column& column : table.columns) widths.push_back(width_of(titles.emplace_back(column.title)));
    for (const auto& row : table.rows) {
      for (size_t index = 0; index < row.size(); ++index) {
        widths[index] = std::max(widths[index], std::min(width_of(row[index]), kWidestAlignedName));
      }
    }
    const auto add_row = [&](const std::vector<std::string>& cells, Style style) {
      for (size_t index = 0; index < cells.size(); ++index) {
        const bool right = table.columns[index].content == Table::Content::Number;
        pad(right ? widths[index] : 0, cells[index])
            .add(cells[index], style)
            .pad(right ? 0 : widths[index], cells[index])
            .add("  ");
      }
      end_line();
    };
    separate();
    if (std::ranges::any_of(titles, [](const std::string& title) { return !title.empty(); }))
      add_row(titles, Style::Faint);
    for (const auto& row : table.rows) add_row(row, Style::Plain);
  }

  void operator()(const ItemList& list) {
    size_t figures_width = 0;
    size_t name_width = 0;
    for (const Item& item : list.items) {
      figures_width = std::max(figures_width, width_of(item.figures));
      name_width = std::max(name_width, std::min(width_of(item.name), kWidestAlignedName));
    }
    const std::string indent(std::to_string(list.items.size()).size() + 2, ' ');
    for (size_t index = 0; index < list.items.size(); ++index) {
      const Item& item = list.items[index];
      const std::string number = list.numbered ? std::to_string(index + 1) : "";
      if (index == 0 || !item.path.empty()) separate();
      add(number, Style::Bold)
          .pad(indent.size(), number)
          .pad(figures_width, item.figures)
          .add(item.figures, Style::Bold);
      add("  ").add(item.name, Style::Cyan).pad(name_width, item.name).add("  ").add(item.note).end_line();
      if (!item.path.empty()) add(indent).add(fmt::to_string(fmt::join(item.path, " -> "))).end_line();
      for (const std::string& detail : item.lines()) add(indent).add(detail).end_line();
    }
  }

  void hints(const std::vector<Hint>& hints, bool with_reasons) {
    for (const Hint& hint : hints) {
      const bool is_ours = hint.command.starts_with("heaproot ");
      if (is_ours && !with_reasons) {
        add("Next: ", Style::Faint).add(hint.command).end_line();
        continue;
      }
      add(hint.message).end_line();
      if (!hint.command.empty()) add("  ").add(hint.command).end_line();
    }
  }

  void separate() {
    if (!out_.empty()) out_ += '\n';
  }

  TextWriter& add(std::string_view text, Style style = Style::Plain) {
    const bool styled = colour_ && style != Style::Plain && !text.empty();
    out_ += styled ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(style), printable(text)) : printable(text);
    return *this;
  }

  void end_line() {
    out_.erase(out_.find_last_not_of(' ') + 1);
    out_ += '\n';
  }

 private:
  TextWriter& pad(size_t width, std::string_view text) {
    out_.append(width - std::min(width, width_of(text)), ' ');
    return *this;
  }

  bool colour_;
  std::string out_;
};

}  // namespace

std::string render_text(const Report& report, bool colour) {
  TextWriter writer(colour);
  if (report.verdict) {
    const Verdict::Tone tone = report.verdict->tone;
    writer
        .add(report.verdict->label + ": ", tone == Verdict::Tone::Good  ? Style::Green
                                           : tone == Verdict::Tone::Bad ? Style::Red
                                                                        : Style::Yellow)
        .add(report.summary)
        .end_line();
  }
  if (!report.complete()) {
    std::vector<std::string> codes;
    for (const Warning& warning : report.warnings) {
      if (warning.partial && std::ranges::count(codes, warning.code) == 0) codes.push_back(warning.code);
    }
    writer.add(fmt::format("This answer is partial ({}).", fmt::join(codes, ", ")), Style::Yellow).end_line();
  }
  for (const Block& block : report.blocks) std::visit(writer, block);
  if (!report.hints.empty()) writer.separate();
  writer.hints(report.hints, false);
  return writer.take();
}

std::string render_error_text(const Error& error, bool colour) {
  TextWriter writer(colour);
  writer.add(fmt::format("heaproot: error [{}]: ", code_name(error.code)), Style::Red).add(error.message).end_line();
  writer.hints(error.hints, true);
  return writer.take();
}

}  // namespace heaproot
