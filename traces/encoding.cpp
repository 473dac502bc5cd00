#include "traces/encoding.h"

#include <fmt/format.h>

#include <chrono>
#include <iomanip>
#include <sstream>

#include "base/text.h"

namespace heaproot::traces {

ByteView take_utf16(Cursor& cursor) {
  if (cursor.remaining() < 2) cursor.invalidate();
  const ByteView rest = Cursor(cursor).take(cursor.remaining());
  size_t size = 0;
  while (size + 2 <= rest.size() && load<uint16_t>(rest.data() + size) != 0) size += 2;
  cursor.skip(std::min(size + 2, rest.size()));
  return rest.first(size);
}

std::string read_utf16(Cursor& cursor) { return utf16_to_utf8(take_utf16(cursor)); }

std::string read_system_time(Cursor& cursor) {
  const auto part = cursor.read<std::array<uint16_t, 8>>();  // The third is the day of the week.
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", part[0], part[1], part[3], part[4], part[5], part[6],
                     part[7]);
}

std::string format_file_time(uint64_t file_time) {
  constexpr uint64_t kTicksPerSecond = 10'000'000;
  constexpr uint64_t kSecondsPerDay = 86'400;
  constexpr uint64_t kYear10000 = 2'650'467'744'000'000'000;
  if (file_time >= kYear10000) return format_address(file_time);
  const uint64_t seconds = file_time / kTicksPerSecond;
  const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::year(1601) / 1 / 1) +
                                         std::chrono::days(static_cast<int>(seconds / kSecondsPerDay)));
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:07}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), seconds / 3600 % 24,
                     seconds / 60 % 60, seconds % 60, file_time % kTicksPerSecond);
}

std::string program_of(std::string_view command_line) {
  std::istringstream words{std::string(command_line)};
  std::string host;
  for (std::string word; words >> std::quoted(word, '"', '\0');) {
    std::string_view name = base_name(word);
    const bool is_assembly = name.ends_with(".dll");
    if (is_assembly || ascii_lowercase(name).ends_with(".exe")) name.remove_suffix(4);
    if (is_assembly) return std::string(name);
    if (host.empty()) host = name;
    if (host != "dotnet" && host != "corerun") break;
  }
  return host;
}

}  // namespace heaproot::traces
