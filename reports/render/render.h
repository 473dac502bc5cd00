// Writes reports and errors in each format. Text from a dump is escaped, so it can never act as markup or a formula.
#pragma once

#include <string>

#include "reports/report.h"

namespace heaproot {

enum class OutputFormat : uint8_t { Text, JsonText, Markdown, Csv, Html, Junit, Sarif };

/// `colour` adds terminal escapes.
std::string render_text(const Report& report, bool colour);
std::string render_markdown(const Report& report);
std::string render_csv(const Report& report);
std::string csv_heading(const std::vector<std::string>& columns);
std::string csv_line(const std::vector<std::string>& columns, const Json& record);
std::string render_json(const Report& report);
/// One page that needs no other file and no network.
std::string render_html(const Report& report);
/// Only for the report of `check` or `soak`.
std::string render_junit(const Report& report);
std::string render_sarif(const Report& report);

/// What `render_json` and `render_error_json` write.
Json envelope_of(const Report& report);
Json envelope_of(const std::string& command, const Error& error);

std::string render_error_text(const Error& error, bool colour);
std::string render_error_json(const std::string& command, const Error& error);

}  // namespace heaproot
