// A running process's memory as it was during one pause. What is read during the pause is kept, and so is a copy of the
// heap. Anything else comes from the process as it is now, which is right only for what never changes: type records
// and metadata.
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
  /// Call before the process resumes.
  void thaw() { paused_ = false; }

  size_t read(Address address, ByteBuffer out) const override;
  std::vector<AddressRange> captured(AddressRange range) const override { return live_->captured(range); }

 private:
  static constexpr Bytes kPage = 4096;
  using Page = std::array<uint8_t, kPage>;

  /// A copied range, and its offset in the buffer or the file.
  using Extent = FileAddressSpace::Extent;

  size_t read_page(Address address, ByteBuffer out) const;
  bool is_late() const { return Clock::now() > deadline_; }

  std::unique_ptr<AddressSpace> live_;
  Clock::time_point deadline_;
  bool paused_ = true;
  CopySpace space_;
  std::vector<Extent> extents_;
  /// Changed only during the pause, and then by one thread.
  mutable std::unordered_map<Address, Page> pages_;
};

}  // namespace heaproot
