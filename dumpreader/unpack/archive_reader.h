// libarchive, for all but gzip and zstd. To it, a file that is only compressed is an archive with one member.
#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "dumpreader/unpack/byte_stream.h"
#include "dumpreader/unpack/packing.h"

struct archive;

namespace heaproot {

/// As a stream, it gives the content of the current member.
class ArchiveReader final : public ByteStream {
 public:
  /// `seekable` is `packed` again if that is a file, which zip and 7z need.
  static Result<std::unique_ptr<ArchiveReader>> open(Packing packing, ByteStream& packed, FileStream* seekable);

  ArchiveReader(Packing packing, ByteStream& packed, FileStream* seekable);
  ~ArchiveReader() override;

  struct Member {
    std::string name;
    /// Not a folder, a link or a device.
    bool is_file = false;
    bool is_encrypted = false;
  };

  /// Nothing at the end, also of an archive that is cut off.
  Result<std::optional<Member>> next_member();
  Result<ByteView> next() override;

 private:
  friend struct ArchiveCallbacks;

  /// After libarchive has failed: sets `cut_off` if that was for want of input, and otherwise gives the error.
  Status explain_failure();
  Status fetch_block();

  Packing packing_;
  ByteStream& packed_;
  FileStream* seekable_;
  ::archive* handle_;
  /// What went wrong in a callback. Neither may pass through libarchive's frames.
  std::optional<Error> input_error_;
  std::exception_ptr thrown_;
  bool is_open_ = false;
  bool input_has_ended_ = false;

  /// Of the current member: zeros up to `block_start_`, which a sparse one leaves out, and then `block_`.
  Bytes position_ = 0;
  Bytes block_start_ = 0;
  ByteView block_;
  bool member_has_ended_ = false;
};

}  // namespace heaproot
