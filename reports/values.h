// A value as programs get it.
#pragma once

#include "analysis/values/value.h"
#include "reports/report.h"

namespace heaproot {

/// A number or a flag as one, and anything else as its text. Null if there is none, or it cannot be read.
inline Json value_json(const std::optional<Value>& value) {
  const std::optional<PortableValue> plain = value ? portable(*value) : std::nullopt;
  return plain ? std::visit([](const auto& held) { return Json(held); }, *plain) : Json();
}

}  // namespace heaproot
