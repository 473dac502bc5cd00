#include "reports/render/render.h"

namespace heaproot {
namespace {

Json hints_json(const std::vector<Hint>& hints) {
  Json list = Json::array();
  for (const Hint& hint : hints) list.push_back({{"message", hint.message}, {"command", hint.command}});
  return list;
}

/// Replaces invalid UTF-8 instead of throwing, because a file's path can hold any bytes.
std::string serialise(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

Json envelope_of(const Report& report) {
  Json warnings = Json::array();
  for (const Warning& warning : report.warnings)
    warnings.push_back({{"code", warning.code}, {"message", warning.message}});
  return {{"ok", true},
          {"command", report.command},
          {"summary", report.summary},
          {"complete", report.complete()},
          {"result", report.result},
          {"warnings", warnings},
          {"hints", hints_json(report.hints)}};
}

Json envelope_of(const std::string& command, const Error& error) {
  return {{"ok", false},
          {"command", command},
          {"error", {{"code", code_name(error.code)}, {"message", error.message}}},
          {"hints", hints_json(error.hints)}};
}

std::string render_json(const Report& report) { return serialise(envelope_of(report)); }

std::string render_error_json(const std::string& command, const Error& error) {
  return serialise(envelope_of(command, error));
}

}  // namespace heaproot
