// A trace with the profile `survivors` that is recorded in the background, up to the moment of a snapshot.
#pragma once

#include <atomic>
#include <future>

#include "analysis/traces/recorded_trace.h"

namespace heaproot {

class SurvivorRecording {
 public:
  /// Returns when the process has begun to send events.
  static Result<std::unique_ptr<SurvivorRecording>> start(uint32_t pid, const std::string& path);

  SurvivorRecording() = default;
  SurvivorRecording(const SurvivorRecording&) = delete;
  SurvivorRecording& operator=(const SurvivorRecording&) = delete;
  /// Waits until the file is whole.
  ~SurvivorRecording() { stop(); }

  /// Returns at once.
  void stop() { stopping_ = true; }
  /// Call it once at most.
  Result<RecordedTrace> finish();

 private:
  std::atomic<bool> stopping_ = false;
  std::promise<void> begun_;
  /// Last, since its destructor waits for the thread that uses the others.
  std::future<Result<RecordedTrace>> recorded_;
};

}  // namespace heaproot
