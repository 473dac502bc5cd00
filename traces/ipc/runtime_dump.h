// A dump that a process writes of itself on request, so that the caller needs no permission to attach.
#pragma once

#include <chrono>
#include <memory>

#include "base/result.h"

namespace heaproot::traces {

/// The file holds the process's secrets. It lies in a private folder, and both go away with this object.
class RuntimeDump {
 public:
  static Result<std::unique_ptr<RuntimeDump>> request(uint32_t pid);

  explicit RuntimeDump(std::string folder) : folder_(std::move(folder)) {}
  RuntimeDump(const RuntimeDump&) = delete;
  RuntimeDump& operator=(const RuntimeDump&) = delete;
  ~RuntimeDump();

  std::string path() const;
  /// How long the request took, for nearly all of which the process stood still.
  double pause_ms() const { return pause_.count(); }

 private:
  std::string folder_;
  std::chrono::duration<double, std::milli> pause_{};
};

}  // namespace heaproot::traces
