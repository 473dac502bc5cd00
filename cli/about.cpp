#include "cli/about.h"

#include <fmt/chrono.h>

#include <filesystem>

namespace heaproot {
namespace {

/// A soak may have dozens.
constexpr size_t kMostInputsNamed = 4;

std::string time_text(std::chrono::system_clock::time_point time) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

std::string input_text(const std::string& input) {
  std::error_code problem;
  const auto written = std::filesystem::last_write_time(input, problem);
  if (problem) return input;
  const auto time =
      std::chrono::time_point_cast<std::chrono::system_clock::duration>(std::chrono::file_clock::to_sys(written));
  return fmt::format("{}, written {}", input, time_text(time));
}

}  // namespace

void ReportOrigin::note(const ProcessFacts& facts) {
  std::vector<std::string> parts = {facts.runtime && !facts.runtime->program.empty() ? facts.runtime->program
                                                                                     : facts.executable};
  if (facts.pid) parts.push_back(fmt::format("id {}", *facts.pid));
  if (facts.runtime && facts.runtime->major != 0)
    parts.push_back(".NET " +
                    (facts.runtime->version.empty() ? std::to_string(facts.runtime->major) : facts.runtime->version));
  parts.push_back(facts.os);
  parts.push_back(facts.arch);
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "unknown"; });
  const std::string process = fmt::to_string(fmt::join(parts, ", "));
  const std::lock_guard lock(mutex_);
  if (!process.empty() && std::ranges::count(processes_, process) == 0) processes_.push_back(process);
}

void ReportOrigin::describe(std::span<const std::string> inputs, Report& report) const {
  std::vector<std::pair<std::string, std::string>> about;
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (index == 1 && inputs.size() > kMostInputsNamed) {
      about.emplace_back("Input", format_count(inputs.size() - 2, "other"));
      index = inputs.size() - 1;
    }
    about.emplace_back("Input", input_text(inputs[index]));
  }
  const std::lock_guard lock(mutex_);
  for (const std::string& process : processes_) about.emplace_back("Process", process);
  about.emplace_back("Made", time_text(std::chrono::system_clock::now()));
  report.about.insert(report.about.begin(), about.begin(), about.end());
  std::vector<std::string_view> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), base_name);
  if (names.size() > kMostInputsNamed) names = {names.front(), "...", names.back()};
  report.subject = fmt::to_string(fmt::join(names, ", "));
}

}  // namespace heaproot
