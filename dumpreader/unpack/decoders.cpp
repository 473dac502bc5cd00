#include "dumpreader/unpack/decoders.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace heaproot {
namespace {

class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(ByteStream& packed) : packed_(packed) {
    if (inflateInit2(&state_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&state_); }

  Result<ByteView> next() override {
    while (true) {
      if (state_.avail_in == 0 && !has_more_output_) {
        HR_TRY(input, packed_.next());
        cut_off = input.empty() && !between_members_;
        if (input.empty()) return ByteView();
        state_.next_in = input.data();
        state_.avail_in = static_cast<uInt>(input.size());
      }
      if (between_members_) {
        // Another member may follow; anything else is padding.
        if (*state_.next_in != 0x1F) return ByteView();
        inflateReset(&state_);
      }
      state_.next_out = buffer_.data();
      state_.avail_out = static_cast<uInt>(buffer_.size());
      const int status = inflate(&state_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return damaged_data("gzip", state_.msg != nullptr ? state_.msg : "it cannot be inflated");
      between_members_ = status == Z_STREAM_END;
      has_more_output_ = state_.avail_out == 0 && !between_members_;
      if (state_.avail_out < buffer_.size()) return ByteView(buffer_).first(buffer_.size() - state_.avail_out);
    }
  }

 private:
  ByteStream& packed_;
  z_stream state_{};
  bool between_members_ = false;
  bool has_more_output_ = false;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kStreamBlock);
};

class ZstdStream final : public ByteStream {
 public:
  explicit ZstdStream(ByteStream& packed) : packed_(packed) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  Result<ByteView> next() override {
    while (true) {
      if (input_.pos == input_.size && !has_more_output_) {
        HR_TRY(block, packed_.next());
        cut_off = block.empty() && !between_frames_;
        if (block.empty()) return ByteView();
        if (input_.src == nullptr) note_declared_size(block);
        input_ = {block.data(), block.size(), 0};
      }
      ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
      const size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(status) != 0) return damaged_data("zstd", ZSTD_getErrorName(status));
      between_frames_ = status == 0;
      has_more_output_ = output.pos == output.size && !between_frames_;
      if (output.pos > 0) return ByteView(buffer_).first(output.pos);
    }
  }

 private:
  void note_declared_size(ByteView start) {
    const Bytes size = ZSTD_getFrameContentSize(start.data(), start.size());
    if (size != ZSTD_CONTENTSIZE_UNKNOWN && size != ZSTD_CONTENTSIZE_ERROR) declared = size;
  }

  ByteStream& packed_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer input_{};
  bool between_frames_ = false;
  bool has_more_output_ = false;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kStreamBlock);
};

}  // namespace

std::unique_ptr<ByteStream> decode_gzip(ByteStream& packed) { return std::make_unique<GzipStream>(packed); }
std::unique_ptr<ByteStream> decode_zstd(ByteStream& packed) { return std::make_unique<ZstdStream>(packed); }

}  // namespace heaproot
