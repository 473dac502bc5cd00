// The explorer's questions run in the background, so that a page can show their progress and cancel them. Recent
// answers are kept, so that Back and reload cost nothing.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <thread>

#include "reports/report.h"

namespace heaproot::explore {

class Jobs {
 public:
  using Clock = std::chrono::steady_clock;
  using Answer = std::shared_ptr<const Result<Report>>;
  /// If it gives a provisional report in a hurry, it is called again without.
  using Task = std::function<Result<Report>(bool in_a_hurry)>;

  struct Progress {
    enum class State : uint8_t { Working, Provisional, Done, Gone };

    State state = State::Gone;
    std::string stage;
    double share = 0;
  };

  Jobs() = default;
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  /// Cancels what runs, and waits for it.
  ~Jobs();

  /// Starts `task` unless there is a job of that key. Null if there is no answer within a moment.
  Answer ask(const std::string& key, Task task);
  Progress progress_of(const std::string& key);
  void cancel(const std::string& key);

  /// For `Work::on_progress`, whose copies outlive any one job. It notes the progress of the job that this thread runs,
  /// throws if that is cancelled, and says whether there is one.
  static bool report(std::string_view stage, double share);

 private:
  struct Job {
    Jobs* owner = nullptr;
    std::string key;
    Answer answer;
    Progress progress{Progress::State::Working};
    Clock::time_point last_wanted;
    std::atomic<bool> is_cancelled = false;
    std::thread thread;
    bool has_ended = false;
  };

  /// These two need the lock.
  Job* find(const std::string& key);
  void tidy();
  void run(Job& job, const Task& task);

  static thread_local Job* current_;

  /// Guards all of each job but `is_cancelled`.
  std::mutex mutex_;
  std::condition_variable changed_;
  /// The latest first.
  std::list<std::shared_ptr<Job>> jobs_;
};

}  // namespace heaproot::explore
