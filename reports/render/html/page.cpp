#include <fmt/core.h>

#include <ranges>

#include "page_assets.h"
#include "reports/render/html/markup.h"
#include "reports/render/render.h"

namespace heaproot {
namespace html {
namespace {

std::string_view class_of(Verdict::Tone tone) {
  switch (tone) {
    case Verdict::Tone::Good: return "good";
    case Verdict::Tone::Bad: return "bad";
    case Verdict::Tone::Unsure: break;
  }
  return "unsure";
}

std::string about_markup(const Report& report) {
  std::string facts;
  for (const auto& [term, fact] : report.about) facts += element("dt", "", text(term)) + element("dd", "", text(fact));
  return facts.empty() ? "" : element("dl", "about", facts);
}

std::string warnings_markup(const Report& report) {
  if (report.warnings.empty()) return "";
  std::string list;
  for (const Warning& warning : report.warnings) {
    list += element("li", "",
                    element("b", "", warning.partial ? "Partial:" : "Warning:") + " " + text(warning.message) + " " +
                        element("code", "", text(warning.code)));
  }
  const std::string lead =
      report.complete() ? "" : element("h2", "", "This answer is partial: figures and names below may be incomplete");
  return element("section", "warnings unsure", lead + element("ul", "", list));
}

std::string hints_markup(const Report& report) {
  if (report.hints.empty()) return "";
  std::string list;
  for (const Hint& hint : report.hints)
    list +=
        element("li", "", text(hint.message) + (hint.command.empty() ? "" : element("pre", "", text(hint.command))));
  return element("section", "hints", element("h2", "", "Next") + element("ul", "", list));
}

/// Many reports repeat the summary, or its first clause, as a paragraph for the formats that do not show it. The page
/// shows the summary itself, and so skips that paragraph.
bool repeats_summary(const Block& block, const std::string& summary) {
  const auto* paragraph = std::get_if<Paragraph>(&block);
  if (paragraph == nullptr) return false;
  const std::string& line = paragraph->text;
  return line == summary || (line.ends_with('.') && summary.starts_with(line.substr(0, line.size() - 1) + ";"));
}

std::string footer_markup() {
  std::string notices;
  for (const auto line : std::views::split(kPageNotices, '\n'))
    notices += text(std::string_view(line.begin(), line.end())) + "\n";
  const std::string credit = "Made by heaproot " HEAPROOT_VERSION ", with d3-array and d3-hierarchy";
  return element("footer", "", element("details", "", element("summary", "", credit) + element("pre", "", notices)));
}

}  // namespace

std::string header_markup(const Report& report) {
  std::string badges;
  if (report.verdict) badges += element("strong", "verdict", text(report.verdict->label)) + " ";
  if (!report.complete()) badges += element("strong", "partial unsure", "Partial answer") + " ";
  return element("header", report.verdict ? class_of(report.verdict->tone) : "",
                 element("p", "command", element("b", "", "heaproot") + " " + text(report.command)) +
                     element("h1", "", badges + element("span", "", prose(report.summary))) + about_markup(report));
}

std::string report_markup(const Report& report, const Linker& linker) {
  const auto draw = [&](const auto& part) { return markup_of(part, linker) + "\n"; };
  std::string out = warnings_markup(report) + "\n";
  const bool figures_lead = report.figures_lead;
  for (const Figure& figure : figures_lead ? std::span(report.figures) : std::span<const Figure>())
    out += std::visit(draw, figure);
  std::vector<const Block*> blocks;
  for (const Block& block : report.blocks) {
    if (!repeats_summary(block, report.summary)) blocks.push_back(&block);
  }
  // In the explorer, the findings behind a verdict are where one goes on from.
  if (linker && report.verdict)
    std::ranges::stable_partition(blocks, [](const Block* block) { return std::holds_alternative<ItemList>(*block); });
  for (const Block* block : blocks) out += std::visit(draw, *block);
  for (const Figure& figure : figures_lead ? std::span<const Figure>() : std::span(report.figures))
    out += std::visit(draw, figure);
  // The explorer has links in their place.
  return linker ? out : out + hints_markup(report);
}

std::string document_markup(const std::string& title, const std::string& body, std::string_view more_policy) {
  // Only our own script and style run, and no script can turn text into markup.
  const std::string policy = fmt::format(
      "default-src 'none'; script-src '{}'; style-src '{}'; base-uri 'none'; {}; "
      "require-trusted-types-for 'script'; trusted-types 'none'",
      kPageScriptHash, kPageStyleHash, more_policy);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}
{}
<script>{}</script>
</body>
</html>
)",
                     policy, text(title), kPageStyle, body, footer_markup(), kPageScript);
}

}  // namespace html

std::string render_html(const Report& report) {
  std::string title = "heaproot " + report.command;
  if (report.verdict) title += ": " + report.verdict->label;
  if (!report.complete()) title += " (partial)";
  if (!report.subject.empty()) title += " - " + report.subject;
  return html::document_markup(
      title, html::header_markup(report) + "\n" + html::element("main", "", html::report_markup(report, {})),
      "form-action 'none'");
}

}  // namespace heaproot
