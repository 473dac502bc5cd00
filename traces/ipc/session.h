// A running EventPipe session, whose stream is a .nettrace.
#pragma once

#include <functional>

#include "traces/ipc/channel.h"
#include "traces/ipc/providers.h"

namespace heaproot::traces {

struct SessionOptions {
  uint32_t pid = 0;
  std::vector<Provider> providers;
  /// The most that the process may use for events that have not been read yet. Beyond it they are lost.
  Bytes buffer = 256 * kMiB;
  /// Whether the process lists its methods at the end.
  bool rundown = true;
  std::optional<std::chrono::microseconds> duration;
  /// Asked ten times a second, from the thread that reads.
  std::function<bool()> should_stop;
};

/// Destroying it ends the session in the process.
class Session {
 public:
  static Result<Session> start(SessionOptions options);

  /// Waits for some bytes. Once it is time, it asks the process to stop, and returns 0 after the last of the stream,
  /// or if the process has ended or falls silent.
  size_t read(ByteBuffer out);

  /// Whether the stream ended unasked, as it does with the process.
  bool ended_by_itself() const { return !stop_asked_; }

 private:
  using Time = std::chrono::steady_clock::time_point;

  Session(SessionOptions options, std::unique_ptr<Channel> stream, uint64_t id)
      : options_(std::move(options)), stream_(std::move(stream)), id_(id) {}

  bool is_due() const;

  SessionOptions options_;
  std::unique_ptr<Channel> stream_;
  uint64_t id_;
  Time started_ = std::chrono::steady_clock::now();
  bool stop_asked_ = false;
  /// Its reply comes only after the stream has been drained, so it is never waited for.
  std::unique_ptr<Channel> stop_request_;
};

}  // namespace heaproot::traces
