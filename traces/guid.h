// GUIDs, and the activity paths that EventSource packs into them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"

namespace heaproot::traces {

/// In Windows's byte order.
using Guid = std::array<uint8_t, 16>;

/// In lower case, without braces.
std::string format_guid(const Guid& guid);
/// With or without braces.
std::optional<Guid> parse_guid(std::string_view text);

/// "//1/6/2" for an id that EventSource made in process `pid`, the GUID for any other, and empty for none.
std::string activity_name(const Guid& activity, uint32_t pid);

}  // namespace heaproot::traces
