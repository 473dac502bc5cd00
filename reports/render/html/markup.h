// The parts of the page. Whatever a report holds reaches the page through `text` alone, and only ever between tags:
// never in an attribute, a script or a style.
#pragma once

#include <string>
#include <string_view>

#include "reports/report.h"

namespace heaproot::html {

std::string text(std::string_view raw);
/// `text`, with " -> " as an arrow.
std::string prose(std::string_view raw);
/// `content` is markup already. `classes` must be ours, and may be empty.
std::string element(std::string_view tag, std::string_view classes, std::string_view content);

std::string markup_of(const Paragraph& paragraph);
std::string markup_of(const Table& table);
std::string markup_of(const ItemList& list);

/// A table for readers without scripts, and the data from which the script draws.
std::string markup_of(const TreeFigure& whole);
std::string markup_of(const ChartFigure& whole);

}  // namespace heaproot::html
