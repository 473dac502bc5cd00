#include <unistd.h>

#include <csignal>
#include <ctime>

#include "dumpreader/symbols/llvm/time_limit.h"

namespace heaproot {

TimeLimit::TimeLimit(std::chrono::seconds limit) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGTRAP;
  event._sigev_un._tid = ::gettid();
  armed_ = ::timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
  const itimerspec once{{}, {limit.count(), 0}};
  if (armed_) ::timer_settime(timer_, 0, &once, nullptr);
}

TimeLimit::~TimeLimit() {
  if (armed_) ::timer_delete(timer_);
}

}  // namespace heaproot
