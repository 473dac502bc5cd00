// Turns an endless loop in LLVM into a fault, which its recovery context survives. Implemented once per host OS.
#pragma once

#include <chrono>

namespace heaproot {

/// Raises SIGTRAP in this thread if it uses that much processor time while the object lives.
class TimeLimit {
 public:
  explicit TimeLimit(std::chrono::seconds limit);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

 private:
  void* timer_ = nullptr;
  bool armed_ = false;
};

}  // namespace heaproot
