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

}  // namespace heaproot::html
