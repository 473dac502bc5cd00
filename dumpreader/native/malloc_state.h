// glibc's record of an arena, and the lists of freed chunks that still look used to their neighbours.
#pragma once

#include "base/range_set.h"
#include "dumpreader/native/window_reader.h"

namespace heaproot {

struct MallocState {
  /// The last chunk, which is free and from which new ones are cut.
  Address top = 0;
  /// Where the record ends.
  Address end = 0;
  /// The first chunk of each list of small freed chunks, or 0.
  std::vector<Address> fastbins;
};

/// Nothing unless a malloc_state of any glibc since 2.17 starts at `address`.
std::optional<MallocState> read_malloc_state(WindowReader& memory, Address address);

/// The main arena's, among libc's variables.
std::optional<MallocState> find_main_state(WindowReader& memory, const RangeSet& variables);

/// Tells which of the chunks that look used are on such a list.
class FreedChunks {
 public:
  /// `chunks` are sorted.
  FreedChunks(const AddressSpace& memory, std::span<const AddressRange> chunks);

  void follow_fastbins(const MallocState& state);
  /// For the chunks in `heap`, whose arena's record is missing: those that start with a link to one of their size.
  void guess_fastbins(AddressRange heap);
  /// Finds each thread's cache by its shape. Call it before guessing.
  void follow_thread_caches();

  bool is_in_fastbin(size_t chunk) const { return lists_[chunk] == List::Fastbin; }
  bool is_on_a_list(size_t chunk) const { return lists_[chunk] != List::None; }

 private:
  enum class List : uint8_t { None, Fastbin, ThreadCache };

  std::optional<size_t> index_of(Address chunk) const;
  /// `bias` is the distance from a chunk to where links point.
  void follow(Address link, Bytes bias, List list);
  /// Empty unless `chunk` is a thread's cache.
  std::vector<Address> cache_entries(AddressRange chunk);

  WindowReader memory_;
  std::span<const AddressRange> chunks_;
  std::vector<List> lists_;
};

}  // namespace heaproot
