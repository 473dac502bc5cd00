#include "reports/render/html/markup.h"

#include <fmt/core.h>

#include "base/text.h"

namespace heaproot::html {

std::string text(std::string_view raw) {
  std::string out;
  for (const char letter : printable(raw)) {
    switch (letter) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      default: out += letter;
    }
  }
  return out;
}

std::string prose(std::string_view raw) {
  constexpr std::string_view kArrow = " -> ";
  std::string out;
  for (size_t found = raw.find(kArrow); found != std::string_view::npos; found = raw.find(kArrow)) {
    out += text(raw.substr(0, found)) + " &rarr; ";
    raw.remove_prefix(found + kArrow.size());
  }
  return out + text(raw);
}

std::string element(std::string_view tag, std::string_view classes, std::string_view content) {
  if (classes.empty()) return fmt::format("<{0}>{1}</{0}>", tag, content);
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, classes, content);
}

std::string attribute(std::string_view name, std::string_view raw) {
  std::string value;
  for (const char letter : text(raw)) value += letter == '"' ? "&quot;" : std::string(1, letter);
  return fmt::format(R"( {}="{}")", name, value);
}

std::string link(const std::string& url, std::string_view content) {
  return fmt::format("<a{}>{}</a>", attribute("href", url), content);
}

std::string linked(std::string_view content, const Jumps& jumps, const Linker& linker) {
  return linker && !jumps.empty() && !content.empty() ? link(linker(jumps.front().question), content)
                                                      : std::string(content);
}

std::string jumps_markup(std::span<const Jump> jumps, const Linker& linker) {
  if (!linker || jumps.empty()) return "";
  std::string links;
  for (const Jump& jump : jumps) links += link(linker(jump.question), text(jump.label));
  return element("div", "jumps", links);
}

}  // namespace heaproot::html
