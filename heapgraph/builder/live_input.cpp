#include "heapgraph/builder/live_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "dumpreader/sources/live/processes.h"
#include "heapgraph/builder/target_input.h"
#include "heapgraph/native/native_reader.h"

namespace heaproot {
namespace {

constexpr int kMostCaptures = 5;

class LiveInput final : public HeapInput {
 public:
  LiveInput(uint32_t pid, InputOptions options)
      : pid_(pid),
        start_time_(resident_size(pid) ? process_start_time(pid) : std::nullopt),
        options_(std::move(options)) {}

  Status capture() {
    const double earlier_pause = copy_ ? facts_.pause_ms.value_or(0) : 0;
    copy_.reset();
    Result<Capture> attempt =
        capture_process(pid_, options_.capture, options_.work, options_.binaries, options_.layout.get());
    if (!attempt && has_ended()) return ended_while_read(pid_);
    HR_TRY(taken, std::move(attempt));
    capture_warnings_ = std::move(taken.warnings);
    copy_ = open_target_input(std::move(taken.target), {fmt::format("process {}", pid_)}, options_);
    facts_ = copy_->facts();
    facts_.pause_ms = std::max(earlier_pause, static_cast<double>(taken.pause.count()) / 1000);
    ++captures_;
    return {};
  }

  const ProcessFacts& facts() const override { return facts_; }
  const AddressSpace* memory() const override { return copy_->memory(); }
  const ValueType* value_type(Address method_table) override { return copy_->value_type(method_table); }
  std::optional<CodePlace> method_at(Address entry) override { return copy_->method_at(entry); }
  const Target* target() const override { return copy_->target(); }
  Bytes memory_bytes() const override {
    Bytes bytes = copy_->memory_bytes();
    for (const AddressRange range : memory()->captured({0, UINT64_MAX})) bytes += range.size();
    return bytes;
  }
  Result<HeapTotals> totals() override { return until_whole(&HeapInput::totals); }
  Result<HeapGraph> graph() override { return until_whole(&HeapInput::graph); }

  std::vector<AssemblyOrigin> assemblies() override { return copy_->assemblies(); }
  DefinedTypes defined_types() override { return copy_->defined_types(); }
  const ProcessDetails* details() override { return copy_->details(); }

  const ThreadStates& thread_states() override { return copy_->thread_states(); }
  std::vector<CodePlace> exception_trace(Address trace) override { return copy_->exception_trace(trace); }

  Warnings warnings() const override {
    Warnings all = copy_ ? copy_->warnings() : Warnings();
    all.insert(all.end(), capture_warnings_.begin(), capture_warnings_.end());
    return all;
  }

 private:
  /// A process that is ending loses its memory first, which for a large one takes a while.
  bool has_ended() const { return start_time_ && (process_start_time(pid_) != start_time_ || !resident_size(pid_)); }

  /// A thread may have been stopped halfway through taking a new region, clearing a large object, or in malloc.
  bool is_torn() const {
    const Warnings found = copy_->warnings();
    // A process that is stuck in a collection has been waited for already.
    return std::ranges::count(found, "gc_in_progress", &Warning::code) == 0 &&
           std::ranges::any_of(found, [](const Warning& warning) {
             return (warning.partial && warning.code != "missing_metadata") || warning.code == kDamagedArena;
           });
  }

  /// Once an answer has been given, later ones must come from the same copy.
  template <typename T>
  Result<T> until_whole(Result<T> (HeapInput::*read)()) {
    while (true) {
      {
        Result<T> answer = (*copy_.*read)();
        // Names are read after the pause, from the process itself.
        const bool is_whole = answer && std::ranges::none_of(copy_->warnings(), &Warning::partial);
        if (!is_whole && has_ended()) return ended_while_read(pid_);
        if (answered_ || captures_ == kMostCaptures || (answer && !is_torn()) || has_ended()) {
          answered_ = true;
          return answer;
        }
      }
      HR_CHECK(capture());
    }
  }

  uint32_t pid_;
  std::optional<uint64_t> start_time_;
  InputOptions options_;
  std::unique_ptr<HeapInput> copy_;
  ProcessFacts facts_;
  Warnings capture_warnings_;
  int captures_ = 0;
  bool answered_ = false;
};

}  // namespace

Result<std::unique_ptr<HeapInput>> open_live_input(uint32_t pid, const InputOptions& options) {
  auto input = std::make_unique<LiveInput>(pid, options);
  HR_CHECK(input->capture());
  return input;
}

}  // namespace heaproot
