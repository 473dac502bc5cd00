#include "reports/render/html/explorer_page.h"

#include <fmt/core.h>

#include "reports/render/html/markup.h"

namespace heaproot {
namespace html {
namespace {

std::string hidden_input(const std::string& name, const std::string& value) {
  return fmt::format(R"(<input type="hidden"{}{}>)", attribute("name", name), attribute("value", value));
}

std::string form_markup(const ExplorerFrame& frame, const std::string& command, std::string_view classes,
                        const std::string& content) {
  std::string fixed = hidden_input("view", command);
  for (const auto& [name, value] : frame.fixed_arguments) fixed += hidden_input(name, value);
  return element("form", classes, fixed + content);
}

std::string tabs_markup(std::span<const ExplorerFrame::Tab> tabs, std::string_view classes) {
  std::string links;
  for (const auto& [label, url, is_current] : tabs)
    links +=
        fmt::format("<a{}{}>{}</a>", attribute("href", url), is_current ? R"( aria-current="page")" : "", text(label));
  return tabs.empty() ? "" : element("div", classes, links);
}

std::string bar_markup(const ExplorerFrame& frame) {
  const bool is_search = frame.question.command == "search" && !frame.question.arguments.empty();
  const std::string box = fmt::format(
      R"(<input type="search" name="text" required spellcheck="false" aria-label="Search the whole heap" placeholder="Search the whole heap" aria-keyshortcuts="/"{}>)",
      attribute("value", is_search ? frame.question.arguments.front().second : ""));
  return element("nav", "bar",
                 element("b", "", "heaproot") + tabs_markup(frame.views, "tabs") +
                     tabs_markup(frame.inputs, "tabs inputs") + form_markup(frame, "search", "search", box));
}

/// A box for each value that an argument has, and for `where` one more.
std::string boxes_markup(const ExplorerFrame& frame) {
  if (frame.boxes.empty()) return "";
  std::string content;
  for (const ExplorerFrame::Box& box : frame.boxes) {
    std::vector<std::string> values;
    for (const auto& [name, value] : frame.question.arguments) {
      if (name == box.name) values.push_back(value);
    }
    if (values.empty() || box.name == "where") values.emplace_back();
    for (const std::string& value : values) {
      content +=
          element("label", "",
                  text(box.label) + fmt::format(R"(<input spellcheck="false"{}{}{}>)", attribute("name", box.name),
                                                attribute("value", value), attribute("placeholder", box.example)));
    }
  }
  for (const auto& [name, value] : frame.question.arguments) {
    if (name != "skip" && std::ranges::count(frame.boxes, name, &ExplorerFrame::Box::name) == 0)
      content += hidden_input(name, value);
  }
  return form_markup(frame, frame.question.command, "boxes", content + element("button", "", "Show"));
}

std::string pager_markup(const ExplorerFrame& frame, Paging paging) {
  if (paging.shown == paging.total) return "";
  const uint64_t rows = frame.rows_per_page;
  const uint64_t end = paging.offset + paging.shown;
  const auto page = [&](const char* label, uint64_t offset, bool exists) {
    return exists ? link(frame.url_of(frame.question.with("skip", offset == 0 ? "" : std::to_string(offset))), label)
                  : element("span", "", label);
  };
  const std::string position = paging.shown == 0 ? "none of " + format_count(paging.total)
                                                 : fmt::format("{} to {} of {}", format_count(paging.offset + 1),
                                                               format_count(end), format_count(paging.total));
  return element("nav", "pager",
                 page("First", 0, paging.offset > 0) +
                     page("Previous", paging.offset - std::min(paging.offset, rows), paging.offset > 0) +
                     element("b", "", position) + page("Next", end, end < paging.total) +
                     page("Last", (paging.total - 1) / rows * rows, end < paging.total));
}

std::string progress_markup(std::string_view what) {
  return element("section", "working",
                 element("output", "", what) + R"(<progress aria-label="Progress"></progress>)" +
                     R"(<button type="button">Cancel</button>)");
}

std::string error_markup(const Error& error) {
  std::string hints;
  for (const Hint& hint : error.hints)
    hints += element("li", "", text(hint.message) + " " + element("code", "", text(hint.command)));
  return element("header", "bad",
                 element("h1", "",
                         element("strong", "verdict", "No answer") + " " + element("span", "", text(error.message)))) +
         element("section", "hints", element("ul", "", hints));
}

std::string framed(const ExplorerFrame& frame, const std::string& title, const std::string& heading,
                   const std::string& content, bool is_paged) {
  const std::string command =
      element("section", "command-line", "The same on the command line" + element("pre", "", text(frame.command)));
  return document_markup(
      title + " - heaproot",
      bar_markup(frame) + "\n" +
          element("main", is_paged ? "explorer paged" : "explorer", heading + command + boxes_markup(frame) + content),
      "form-action 'self'; connect-src 'self'; img-src 'self'");
}

}  // namespace
}  // namespace html

std::string render_explorer_page(const ExplorerFrame& frame, const Result<Report>& answer) {
  if (!answer) return html::framed(frame, "No answer", html::error_markup(answer.error()), "", false);
  Jumps jumps = answer->jumps;
  std::erase_if(jumps, [&](const Jump& jump) { return frame.url_of(jump.question) == frame.url_of(frame.question); });
  const std::string pager = answer->paging ? html::pager_markup(frame, *answer->paging) : "";
  const std::string rest = answer->is_provisional ? html::progress_markup("Working on the rest") : "";
  return html::framed(
      frame, answer->summary, html::header_markup(*answer),
      html::jumps_markup(jumps, frame.url_of) + rest + pager + html::report_markup(*answer, frame.url_of),
      !pager.empty());
}

std::string render_waiting_page(const ExplorerFrame& frame) {
  return html::framed(frame, "Working", html::element("header", "", html::element("h1", "", "This takes a moment.")),
                      html::progress_markup("Working"), false);
}

}  // namespace heaproot
