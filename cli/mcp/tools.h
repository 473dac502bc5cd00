// The commands as MCP tools. A tool's arguments are its command's options, so the two cannot drift apart.
#pragma once

#include "analysis/heaps/heap_cache.h"
#include "cli/mcp/allow_list.h"

namespace heaproot::mcp {

class Tools {
 public:
  /// `defaults` holds the server's own options. Its `on_progress` must outlive this.
  Tools(Permissions permissions, InputOptions defaults, Bytes cache_limit)
      : permissions_(permissions), defaults_(std::move(defaults)), cache_(cache_limit) {}

  /// The tools that the permissions allow, as `tools/list` gives them.
  Json list() const;
  /// Returns the envelope of the command's report or error, or nothing if there is no such tool.
  std::optional<Json> call(const std::string& name, const Json& arguments);

 private:
  Result<Report> run(const ToolDefinition& tool, const Json& arguments);

  Permissions permissions_;
  InputOptions defaults_;
  HeapCache cache_;
};

}  // namespace heaproot::mcp
