#include "cli/explore/jobs.h"

#include "base/memory_need.h"

namespace heaproot::explore {
namespace {

using namespace std::chrono_literals;

/// How long a request waits for a whole answer, and how long for any, before the page shows progress instead.
constexpr auto kWaitForWhole = 60ms;
constexpr auto kWaitForAny = 170ms;
/// A page that waits asks several times a second, so after this its reader has gone on.
constexpr auto kAbandonedAfter = 1500ms;
constexpr size_t kMostJobsKept = 64;

struct Cancelled : std::exception {};

Result<Report> attempt(const Jobs::Task& task, bool in_a_hurry) {
  try {
    return task(in_a_hurry);
  } catch (const Cancelled&) {
    return fail(ErrorCode::Usage, "it was cancelled");
  } catch (const std::bad_alloc&) {
    return tl::unexpected(out_of_memory());
  } catch (const std::exception& error) {
    return fail(ErrorCode::Internal, std::string("internal error: ") + error.what());
  }
}

}  // namespace

thread_local Jobs::Job* Jobs::current_ = nullptr;

Jobs::~Jobs() {
  for (const std::shared_ptr<Job>& job : jobs_) job->is_cancelled = true;
  for (const std::shared_ptr<Job>& job : jobs_) job->thread.join();
}

Jobs::Job* Jobs::find(const std::string& key) {
  const auto found =
      std::ranges::find_if(jobs_, [&](const auto& job) { return job->key == key && !job->is_cancelled; });
  if (found == jobs_.end()) return nullptr;
  (*found)->last_wanted = Clock::now();
  jobs_.splice(jobs_.begin(), jobs_, found);
  return jobs_.front().get();
}

void Jobs::tidy() {
  size_t kept = 0;
  jobs_.remove_if([&](const std::shared_ptr<Job>& job) {
    if (!job->has_ended && Clock::now() - job->last_wanted > kAbandonedAfter) job->is_cancelled = true;
    const bool goes = job->has_ended && (job->is_cancelled || ++kept > kMostJobsKept);
    if (goes) job->thread.join();
    return goes;
  });
}

void Jobs::run(Job& job, const Task& task) {
  current_ = &job;
  for (const bool in_a_hurry : {true, false}) {
    auto answer = std::make_shared<const Result<Report>>(attempt(task, in_a_hurry));
    const std::lock_guard lock(mutex_);
    job.has_ended = !in_a_hurry || !*answer || !(*answer)->is_provisional;
    job.progress.state = job.has_ended ? Progress::State::Done : Progress::State::Provisional;
    job.answer = std::move(answer);
    changed_.notify_all();
    if (job.has_ended) return;
  }
}

Jobs::Answer Jobs::ask(const std::string& key, Task task) {
  std::unique_lock lock(mutex_);
  if (find(key) == nullptr) {
    tidy();
    auto fresh = std::make_shared<Job>();
    fresh->owner = this;
    fresh->key = key;
    fresh->last_wanted = Clock::now();
    fresh->thread = std::thread([this, &own = *fresh, work = std::move(task)] { run(own, work); });
    jobs_.push_front(std::move(fresh));
  }
  const std::shared_ptr<Job> job = jobs_.front();
  changed_.wait_for(lock, kWaitForWhole, [&] { return job->has_ended; });
  changed_.wait_for(lock, kWaitForAny - kWaitForWhole, [&] { return job->answer != nullptr; });
  return job->answer;
}

Jobs::Progress Jobs::progress_of(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const Job* job = find(key);
  return job != nullptr ? job->progress : Progress();
}

void Jobs::cancel(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (Job* job = find(key); job != nullptr && !job->has_ended) job->is_cancelled = true;
}

bool Jobs::report(std::string_view stage, double share) {
  if (current_ == nullptr) return false;
  if (current_->is_cancelled) throw Cancelled();
  const std::lock_guard lock(current_->owner->mutex_);
  if (!stage.empty()) current_->progress = {current_->progress.state, std::string(stage), share};
  return true;
}

}  // namespace heaproot::explore
