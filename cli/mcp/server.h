// The Model Context Protocol on stdin and stdout: JSON-RPC, a message to a line, one request at a time.
#pragma once

#include "cli/mcp/offers.h"

namespace heaproot::mcp {

struct ServerOptions {
  Permissions permissions;
  InputOptions input;
  Bytes cache_limit = 0;
  /// Of a tool's envelope.
  Bytes longest_reply = 0;
};

/// Until stdin ends.
Status serve(const ServerOptions& options);

}  // namespace heaproot::mcp
