#include "analysis/values/struct_spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <ranges>

namespace heaproot {
namespace {

/// Above them, a DateTime keeps its kind.
constexpr uint64_t kTickBits = (uint64_t{1} << 62) - 1;

std::string ticks_text(uint64_t ticks) {
  return date_text(static_cast<int64_t>(ticks / kTicksPerDay)) + "T" + time_of_day_text(ticks);
}

}  // namespace

std::string guid_text(const SixteenBytes& bytes) {
  const std::span all(bytes);
  return fmt::format("{:08x}-{:04x}-{:04x}-{:02x}-{:02x}", load<uint32_t>(bytes.data()), load<uint16_t>(&bytes[4]),
                     load<uint16_t>(&bytes[6]), fmt::join(all.subspan(8, 2), ""), fmt::join(all.subspan(10), ""));
}

// Its words are the sign and the scale, and then the high, the low and the middle part of 96 bits.
std::string decimal_text(const SixteenBytes& bytes) {
  const size_t scale = bytes[2];
  std::array words = {load<uint32_t>(&bytes[4]), load<uint32_t>(&bytes[12]), load<uint32_t>(&bytes[8])};
  const bool is_negative = (bytes[3] & 0x80) != 0 && words != decltype(words){};
  std::string digits;
  while (words != decltype(words){} || digits.size() <= scale) {
    uint64_t rest = 0;
    for (uint32_t& word : words) {
      rest = rest << 32 | word;
      word = static_cast<uint32_t>(rest / 10);
      rest %= 10;
    }
    digits.insert(digits.begin(), static_cast<char>('0' + rest));
  }
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return (is_negative ? "-" : "") + digits;
}

std::string date_text(int64_t day_number) {
  constexpr int64_t kDaysBefore1970 = 719'162;
  constexpr int64_t kLastDayOf9999 = 3'652'058;
  if (day_number < 0 || day_number > kLastDayOf9999) return fmt::format("(day {})", day_number);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day_number - kDaysBefore1970))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string time_of_day_text(uint64_t ticks) {
  const uint64_t seconds = ticks % kTicksPerDay / kTicksPerSecond;
  std::string fraction = fmt::format(".{:07}", ticks % kTicksPerSecond);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60, fraction);
}

std::string date_time_text(uint64_t date_data) {
  return ticks_text(date_data & kTickBits) + (date_data >> 62 == 1 ? "Z" : "");
}

std::string date_time_offset_text(uint64_t date_data, int64_t offset_minutes) {
  const uint64_t local = (date_data & kTickBits) + static_cast<uint64_t>(offset_minutes * 60 * kTicksPerSecond);
  return fmt::format("{}{}{:02}:{:02}", ticks_text(local), offset_minutes < 0 ? '-' : '+',
                     std::abs(offset_minutes) / 60, std::abs(offset_minutes) % 60);
}

std::string time_span_text(int64_t ticks) {
  const uint64_t length = ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : ticks;
  const uint64_t days = length / kTicksPerDay;
  return (ticks < 0 ? "-" : "") + (days > 0 ? fmt::format("{}.", days) : "") + time_of_day_text(length);
}

std::string enum_text(const EnumConstants& constants, uint64_t bits) {
  using Constant = EnumConstants::Constant;
  if (const auto same = std::ranges::find(constants.named, bits, &Constant::bits); same != constants.named.end())
    return same->name;
  if (!constants.are_flags) return {};
  // As .NET does, this takes the largest first, so that a name for several flags wins over theirs.
  std::vector<Constant> named = constants.named;
  std::ranges::stable_sort(named, std::greater(), &Constant::bits);
  std::vector<std::string_view> names;
  for (const Constant& constant : named) {
    if (constant.bits == 0 || (bits & constant.bits) != constant.bits) continue;
    names.insert(names.begin(), constant.name);
    bits &= ~constant.bits;
  }
  return bits == 0 ? fmt::to_string(fmt::join(names, " | ")) : "";
}

}  // namespace heaproot
