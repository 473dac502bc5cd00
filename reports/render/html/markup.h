// The parts of the page. Whatever a report holds reaches the page through `text` alone, and only ever between tags:
// never in a script or a style. The explorer's links and forms put it into attributes too, through `attribute`.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "reports/report.h"

namespace heaproot::html {

std::string text(std::string_view raw);
/// `text`, with " -> " as an arrow.
std::string prose(std::string_view raw);
/// `content` is markup already. `classes` must be ours, and may be empty.
std::string element(std::string_view tag, std::string_view classes, std::string_view content);

/// ` name="value"`.
std::string attribute(std::string_view name, std::string_view raw);

/// The URL of a question. Empty in a report, which has no links.
using Linker = std::function<std::string(const Question&)>;

/// `content` is markup already.
std::string link(const std::string& url, std::string_view content);
/// `content` as a link to the first jump, or as it is.
std::string linked(std::string_view content, const Jumps& jumps, const Linker& linker);
/// A row of links. Empty if there are none.
std::string jumps_markup(std::span<const Jump> jumps, const Linker& linker);

std::string markup_of(const Paragraph& paragraph, const Linker& linker);
/// Drawn without the script.
std::string markup_of(const TimelineFigure& timeline, const Linker& linker);
std::string markup_of(const Table& table, const Linker& linker);
std::string markup_of(const ItemList& list, const Linker& linker);

/// A table for readers without scripts, and the data from which the script draws.
std::string markup_of(const TreeFigure& whole, const Linker& linker);
std::string markup_of(const ChartFigure& whole, const Linker& linker);
std::string markup_of(const GraphFigure& graph, const Linker& linker);

/// The heading, with what the report is about, and all that comes beneath it.
std::string header_markup(const Report& report);
std::string report_markup(const Report& report, const Linker& linker);
/// The whole document. `more_policy` adds to its Content-Security-Policy.
std::string document_markup(const std::string& title, const std::string& body, std::string_view more_policy);

}  // namespace heaproot::html
