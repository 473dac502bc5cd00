// A running process's memory as it was during one pause. What is read during the pause is kept, and so are copies of
// the heaps. Anything else comes from the process as it is now, which is right only for what never changes: type
// records and metadata.
#pragma once

#include <array>
#include <unordered_map>

#include "base/bulk_array.h"
#include "base/work.h"
#include "dumpreader/sources/live/live_process.h"

namespace heaproot {

/// Where a copy of the heap goes. Made before the pause, so that its page faults do not lengthen it.
class CopySpace {
 public:
  /// In memory if about `bytes` and the analysis of them fit in `memory_limit`, otherwise in a temporary file.
  static Result<CopySpace> reserve(Bytes bytes, Bytes memory_limit, const Work& work);

  bool on_disk() const { return file_.has_value(); }

 private:
  friend class FrozenMemory;

  BulkArray<uint8_t> buffer_;
  std::optional<File> file_;
};

class FrozenMemory final : public AddressSpace {
 public:
  /// Until `thaw`, reads fail once `deadline` has passed.
  FrozenMemory(std::unique_ptr<AddressSpace> live, Clock::time_point deadline)
      : live_(std::move(live)), deadline_(deadline) {}

  /// `ranges` are sorted.
  Status copy(const std::vector<AddressRange>& ranges, CopySpace space, unsigned threads);

  /// A further copy, which is kept only if it is done by `deadline`. `untouched` then reads as zeros for good.
  bool copy_if_in_time(const RangeSet& ranges, RangeSet untouched, CopySpace space, unsigned threads,
                       Clock::time_point deadline);

  /// Call before the process resumes.
  void thaw() { paused_ = false; }

  size_t read(Address address, ByteBuffer out) const override;
  std::vector<AddressRange> captured(AddressRange range) const override { return live_->captured(range); }

 private:
  static constexpr Bytes kPage = 4096;
  using Page = std::array<uint8_t, kPage>;

  /// A copied range, and its offset in the buffer or the file.
  using Extent = FileAddressSpace::Extent;

  struct Copy {
    CopySpace space;
    std::vector<Extent> extents;
  };

  Status add_copy(const std::vector<AddressRange>& ranges, CopySpace space, unsigned threads,
                  Clock::time_point deadline);
  /// Each reads a start of `out`, and gives 0 if it lacks `address`.
  size_t read_copied(Address address, ByteBuffer out) const;
  size_t read_page(Address address, ByteBuffer out) const;
  bool is_late() const { return Clock::now() > deadline_; }

  std::unique_ptr<AddressSpace> live_;
  Clock::time_point deadline_;
  bool paused_ = true;
  std::vector<Copy> copies_;
  RangeSet untouched_;
  /// Changed only during the pause, and then by one thread.
  mutable std::unordered_map<Address, Page> pages_;
};

}  // namespace heaproot
