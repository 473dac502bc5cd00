// The Model Context Protocol on stdin and stdout: JSON-RPC, a message to a line, one request at a time.
#pragma once

#include "cli/mcp/allow_list.h"

namespace heaproot::mcp {

struct ServerOptions {
  Permissions permissions;
  InputOptions input;
  Bytes cache_limit = 0;
  /// The largest size of a tool's JSON answer.
  Bytes longest_reply = 0;
};

/// Answers requests until stdin ends.
Status serve(const ServerOptions& options);

}  // namespace heaproot::mcp
