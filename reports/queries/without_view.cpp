#include "reports/queries/without_view.h"

#include <fmt/format.h>

#include "base/text.h"

namespace heaproot {

void add_cleared_paths(const std::optional<ClearedPaths>& cleared, Report& report) {
  if (!cleared) return;
  report.result["without"] = cleared->patterns;
  report.result["freed_bytes"] = cleared->freed_bytes;
  report.result["freed_native_bytes"] = cleared->freed_native ? Json(*cleared->freed_native) : Json();
  const std::string native =
      cleared->freed_native > 0U ? ", with " + format_bytes(*cleared->freed_native) + " of native memory" : "";
  const std::string freed = fmt::format("Without {}, {} would be freed{}.", fmt::join(cleared->patterns, " and "),
                                        format_bytes(cleared->freed_bytes), native);
  report.blocks.emplace(report.blocks.begin(), Paragraph{freed + " This is what would be left:"});
  report.summary = freed + " " + report.summary;
}

}  // namespace heaproot
