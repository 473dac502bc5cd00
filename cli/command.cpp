#include "cli/command.h"

#include <fmt/core.h>

#include <charconv>

#include "base/memory_need.h"
#include "base/typed_values.h"
#include "dumpreader/sources/live/processes.h"

namespace heaproot {

std::vector<std::string> Option::spellings() const {
  const size_t comma = names.find(',');
  return comma == std::string::npos ? std::vector{names} : std::vector{names.substr(0, comma), names.substr(comma + 1)};
}

void Option::store(const std::string& value) const {
  if (std::string* const* text = std::get_if<std::string*>(&target)) **text = value;
  if (auto* const* text = std::get_if<std::optional<std::string>*>(&target)) **text = value;
  if (auto* const* list = std::get_if<std::vector<std::string>*>(&target)) (*list)->push_back(value);
}

Result<Report> run_command(Command& command, const Context& context) {
  reset_memory_need(context.analysis.input.capture.memory_limit);
  try {
    Result<Report> report = command.run(context);
    if (const std::optional<Warning> warning = spill_warning(); warning && report) report->add_warnings({*warning});
    return report;
  } catch (const std::bad_alloc&) {
    return tl::unexpected(out_of_memory());
  }
}

Error with_usage_hint(Error error, const std::string& command) {
  if (error.code == ErrorCode::Usage && error.hints.empty()) {
    error.hints.push_back(
        {"See the options and examples.", command.empty() ? "heaproot --help" : "heaproot " + command + " --help"});
  }
  return error;
}

Result<size_t> parse_count(std::string_view option, const std::string& text, size_t least, size_t most) {
  size_t count = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), count);
  if (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() && count >= least && count <= most)
    return count;
  const std::string range =
      most == SIZE_MAX ? fmt::format("of {} or more", least) : fmt::format("from {} to {}", least, most);
  return fail(ErrorCode::Usage, fmt::format("{} takes a whole number {}, not '{}'", option, range, text));
}

Result<Page> PageChoice::page(const Context& context) const {
  HR_TRY(offset, parse_count("--skip", skip, 0, SIZE_MAX));
  return Page{offset, context.view.top};
}

std::vector<Option> ProcessChoice::options() {
  return {{"-p,--process-id", "PID", "The process's id", &pid},
          {"-n,--name", "NAME", "Its name, as `heaproot ps` shows it", &name}};
}

Result<uint32_t> ProcessChoice::resolve() const {
  if (name && !pid) return find_dotnet_process(*name);
  if (name || !pid)
    return fail(ErrorCode::Usage, "choose a process with either -p PID or -n NAME",
                {{"List the .NET processes.", "heaproot ps"}});
  HR_TRY(number, parse_count("-p", *pid, 1, INT32_MAX));
  return static_cast<uint32_t>(number);
}

Result<std::optional<uint64_t>> parse_sample(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  // "100k" and "1m" read as they do for sizes.
  const Result<Bytes> count = parse_size(*text);
  if (count && *count > 0) return *count;
  return fail(ErrorCode::Usage,
              fmt::format("--sample takes a number of objects, such as 100000 or 100k, not '{}'", *text));
}

Result<std::optional<Bytes>> parse_optional_size(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  HR_TRY(size, parse_size(*text));
  return size;
}

}  // namespace heaproot
