// Heaps that stay loaded from one question to the next. Any number of threads may use it at once.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <list>
#include <mutex>
#include <set>

#include "analysis/heaps/loaded_heap.h"

namespace heaproot {

class HeapCache {
 public:
  using Load = std::function<Result<std::shared_ptr<LoadedHeap>>()>;

  explicit HeapCache(Bytes limit) : limit_(limit) {}

  /// A running process is never kept, and a file only while it stays the same. While one thread loads a file, those
  /// that want the same file wait for it, and the others go on.
  Result<std::shared_ptr<LoadedHeap>> find_or_load(const std::string& path, const InputOptions& options,
                                                   const Load& load);

  /// From now on `heap` stands for its path, even if that is a process or the file changes, and is never dropped.
  void keep(std::shared_ptr<LoadedHeap> heap);
  std::shared_ptr<LoadedHeap> kept(const std::string& path) const;

  /// Drops the heaps that were used longest ago, until the rest fit. Call it after each question: answers add to them.
  /// A dropped heap stays valid for those who hold it.
  void trim();
  void clear();
  bool empty() const;

 private:
  /// What must be the same for a loaded heap to stand for a file.
  struct Origin {
    Bytes size = 0;
    std::filesystem::file_time_type written;
    std::vector<std::string> binaries;
    std::shared_ptr<const RuntimeLayout> layout;
    std::vector<std::string> app_patterns;
    bool managed_only = false;

    bool operator==(const Origin&) const = default;
  };
  struct Entry {
    Origin origin;
    std::shared_ptr<LoadedHeap> heap;
  };
  class PathLock;

  /// Null unless it is there and up to date.
  std::shared_ptr<LoadedHeap> find(const std::string& path, const Origin& origin);

  const Bytes limit_;
  /// Guards the members below. It is not held during a load.
  mutable std::mutex mutex_;
  /// The latest first.
  std::list<Entry> entries_;
  std::map<std::string, std::shared_ptr<LoadedHeap>> kept_;
  std::set<std::string> locked_paths_;
  std::condition_variable path_unlocked_;
};

}  // namespace heaproot
