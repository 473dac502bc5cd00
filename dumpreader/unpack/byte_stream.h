// Bytes that come once, in order: from a file, a decoder or a member of an archive.
#pragma once

#include <vector>

#include "base/file.h"
#include "base/work.h"

namespace heaproot {

inline constexpr size_t kStreamBlock = 256 * kKiB;

class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// Empty from the end on. The bytes last until the next call.
  virtual Result<ByteView> next() = 0;

  /// The size that its container promises, or 0.
  Bytes declared = 0;
  /// Whether it has ended before its format says that it should.
  bool cut_off = false;
};

class FileStream final : public ByteStream {
 public:
  FileStream(const File& whole, const Work& work) : file(whole), work_(work) {}

  double share_read() const { return static_cast<double>(position) / static_cast<double>(file.size()); }

  Result<ByteView> next() override {
    work_.report("Unpacking", share_read());
    const size_t count = file.read(position, buffer_);
    position += count;
    return ByteView(buffer_).first(count);
  }

  const File& file;
  FileOffset position = 0;

 private:
  const Work& work_;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kStreamBlock);
};

inline Hint copy_again_hint() { return {"Copy the file again from where it was made, in binary mode.", ""}; }

inline tl::unexpected<Error> damaged_data(std::string_view format, std::string_view reason) {
  return fail(ErrorCode::Corrupt,
              std::string("the ").append(format).append(" data is damaged (").append(reason).append(")"),
              {copy_again_hint()});
}

}  // namespace heaproot
