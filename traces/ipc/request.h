// The messages of the runtime's diagnostics protocol: one request and one reply on each connection.
#pragma once

#include <functional>
#include <vector>

#include "traces/ipc/channel.h"

namespace heaproot::traces {

/// The command set in the low byte, and the command in the high one.
enum class IpcCommand : uint16_t {
  CreateDump = 0x0101,
  /// From .NET 7 on. Its failure comes with a reason.
  CreateDumpWithReason = 0x0301,
  StopTracing = 0x0102,
  CollectTracing = 0x0202,
  /// From .NET Core 3.1 on. It lets the caller turn the rundown off.
  CollectTracingWithChoice = 0x0302,
};

struct Reply {
  bool ok = false;
  std::vector<uint8_t> payload;

  /// The error code, if the request failed.
  uint32_t hresult() const;
  bool is_unknown_command() const;
};

class Request {
 public:
  explicit Request(IpcCommand command) : command_(command) {}

  Request& number(uint64_t value, size_t size);
  /// From UTF-8.
  Request& text(std::string_view value);

  /// Connects and sends, without waiting for the reply.
  Result<std::unique_ptr<Channel>> send(uint32_t pid) const;

 private:
  IpcCommand command_;
  std::vector<uint8_t> payload_;
};

/// Reads no further than the reply's end.
Result<Reply> await_reply(Channel& channel, uint32_t pid, std::chrono::seconds timeout);

}  // namespace heaproot::traces
