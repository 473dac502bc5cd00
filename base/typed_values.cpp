#include "base/typed_values.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/text.h"

namespace heaproot {
namespace {

std::string lowercase_without(std::string_view text, std::string_view ignored) {
  std::string kept = ascii_lowercase(text);
  std::erase_if(kept, [&](char letter) { return ignored.find(letter) != std::string_view::npos; });
  return kept;
}

std::optional<double> unit_size(std::string_view unit) {
  if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes") return 1;
  const size_t power = std::string_view("kmgt").find(unit.front());
  unit.remove_prefix(1);
  const bool binary = unit == "i" || unit == "ib";
  if (power == std::string_view::npos || !(binary || unit.empty() || unit == "b")) return std::nullopt;
  return std::pow(binary ? 1024 : 1000, power + 1);
}

}  // namespace

Result<Bytes> parse_size(std::string_view text) {
  const std::string plain = lowercase_without(text, " \t_");
  // "1,500" is fifteen hundred to some and one and a half to others.
  if (contains(plain, ",")) {
    return fail(ErrorCode::Usage, fmt::format("the comma in the size '{}' is ambiguous; write 1500 or 1.5", text));
  }
  double number = 0;
  const auto parsed = std::from_chars(plain.data(), plain.data() + plain.size(), number, std::chars_format::fixed);
  const auto unit = parsed.ec == std::errc() ? unit_size(parsed.ptr) : std::nullopt;
  if (!unit || !std::isfinite(number) || number < 0 || number * *unit > 9e18) {
    return fail(ErrorCode::Usage, fmt::format("'{}' is not a size; write it like 500KB, 10 MiB or 1.5g", text));
  }
  return static_cast<Bytes>(std::llround(number * *unit));
}

std::optional<uint64_t> parse_instances(std::string_view text) {
  const size_t comma = text.rfind(',');
  if (comma != std::string_view::npos && text.size() - comma != 4) return std::nullopt;
  const std::string plain = lowercase_without(text, " \t_,");
  uint64_t count = 0;
  const auto parsed = std::from_chars(plain.data(), plain.data() + plain.size(), count);
  return parsed.ec == std::errc() && parsed.ptr == plain.data() + plain.size() ? std::optional(count) : std::nullopt;
}

Result<std::chrono::microseconds> parse_duration(std::string_view text, std::chrono::microseconds default_unit) {
  const std::array<std::pair<std::string_view, double>, 8> units = {{{"", static_cast<double>(default_unit.count())},
                                                                     {"us", 1},
                                                                     {"ms", 1e3},
                                                                     {"s", 1e6},
                                                                     {"sec", 1e6},
                                                                     {"m", 6e7},
                                                                     {"min", 6e7},
                                                                     {"h", 3.6e9}}};
  const std::string plain = lowercase_without(text, " \t_");
  double number = 0;
  const auto parsed = std::from_chars(plain.data(), plain.data() + plain.size(), number, std::chars_format::fixed);
  for (const auto& [unit, microseconds] : units) {
    const double length = number * microseconds;
    if (parsed.ec == std::errc() && unit == parsed.ptr && length >= 1 && length < 1e14)
      return std::chrono::microseconds(std::llround(length));
  }
  return fail(ErrorCode::Usage, fmt::format("'{}' is not a duration; write it like 250ms, 30s or 5m", text));
}

Result<Address> parse_address(std::string_view text) {
  const std::string plain = lowercase_without(text, " \t`_");
  const char* end = plain.data() + plain.size();
  Address address = 0;
  const auto parsed = std::from_chars(plain.data() + (plain.starts_with("0x") ? 2 : 0), end, address, 16);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    return fail(ErrorCode::Usage,
                fmt::format("'{}' is not an address; write it in hexadecimal, like 0x7f3a2c001f48", text));
  }
  return address;
}

}  // namespace heaproot
