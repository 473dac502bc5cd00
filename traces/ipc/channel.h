// A connection to a runtime's diagnostics server: a Unix socket or a named pipe. Implemented once per host OS.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "base/result.h"
#include "base/units.h"

namespace heaproot::traces {

/// Carries one command. Closing it ends any session that it carries, and the process runs on.
class Channel {
 public:
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  virtual bool write(ByteView bytes) = 0;
  /// Nothing if no byte came in time, and 0 once the other end has closed.
  virtual std::optional<size_t> read(ByteBuffer out, std::chrono::milliseconds timeout) = 0;
};

/// Makes sure that the other end is process `pid`.
Result<std::unique_ptr<Channel>> open_channel(uint32_t pid);

/// A new folder that the process can write to and other users cannot read. The caller removes it.
struct ExchangeFolder {
  /// The two differ if the process is in a container.
  std::string own_path;
  std::string target_path;
};
Result<ExchangeFolder> make_exchange_folder(uint32_t pid);

/// On Windows, a heap dump may lack the runtime's records of types.
bool heap_dump_suffices();

}  // namespace heaproot::traces
