#include "base/work.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace heaproot {

void Work::for_each(std::string_view stage, size_t count, const std::function<void(size_t, unsigned)>& task) const {
  std::atomic<size_t> next = 0;
  const auto run = [&](unsigned worker) {
    for (size_t index = next++; index < count; index = next++) {
      try {
        if (worker == 0) report(stage, static_cast<double>(index) / static_cast<double>(count));
        task(index, worker);
      } catch (...) {
        next = count;
        throw;
      }
    }
  };
  std::vector<std::future<void>> helpers;
  for (unsigned worker = 1; worker < std::min<size_t>(threads, count); ++worker) {
    helpers.push_back(std::async(run, worker));  // Runs deferred if no thread can be started.
  }
  run(0);
  for (auto& helper : helpers) helper.get();
}

void Work::for_ranges(size_t count, const std::function<void(size_t, size_t, unsigned)>& task) const {
  // Enough work to outweigh starting a thread.
  constexpr size_t kPiece = 16384;
  if (count <= kPiece) {
    task(0, count, 0);
    return;
  }
  Work{threads}.for_each("", (count + kPiece - 1) / kPiece, [&](size_t piece, unsigned worker) {
    task(piece * kPiece, std::min(count, (piece + 1) * kPiece), worker);
  });
}

}  // namespace heaproot
