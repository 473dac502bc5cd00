// Heaps that stay loaded from one question to the next.
#pragma once

#include <filesystem>
#include <list>

#include "analysis/heaps/loaded_heap.h"

namespace heaproot {

class HeapCache {
 public:
  using Load = std::function<Result<std::shared_ptr<LoadedHeap>>()>;

  explicit HeapCache(Bytes limit) : limit_(limit) {}

  /// A running process is never kept, and a file only while it stays the same.
  Result<std::shared_ptr<LoadedHeap>> find_or_load(const std::string& path, const InputOptions& options,
                                                   const Load& load);

  /// Drops the heaps that were used longest ago, until the rest fit. Call it after each question: answers add to them.
  void trim();
  void clear() { entries_.clear(); }
  bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    Bytes size = 0;
    std::filesystem::file_time_type written;
    std::vector<std::string> binaries;
    std::shared_ptr<const RuntimeLayout> layout;
    std::shared_ptr<LoadedHeap> heap;
  };

  Bytes limit_;
  /// The latest first.
  std::list<Entry> entries_;
};

}  // namespace heaproot
