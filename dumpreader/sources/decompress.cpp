#include "dumpreader/sources/decompress.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <unzip.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <memory>

#include "base/cursor.h"
#include "base/text.h"

namespace heaproot {
namespace {

constexpr size_t kBlock = 256 * kKiB;

tl::unexpected<Error> damaged(std::string_view format, std::string_view reason) {
  return fail(ErrorCode::Corrupt, fmt::format("the {} data is damaged ({})", format, reason),
              {{"Copy the file again from where it was made, in binary mode.", ""}});
}

/// The packed file, block by block.
class Blocks {
 public:
  Blocks(const File& file, const Work& work, FileOffset start = 0) : file_(file), work_(work), position_(start) {}

  double share_read() const { return static_cast<double>(position_) / static_cast<double>(file_.size()); }

  /// Empty at the end of the file.
  ByteBuffer next() {
    work_.report("Unpacking", share_read());
    const size_t count = file_.read(position_, buffer_);
    position_ += count;
    return ByteBuffer(buffer_).first(count);
  }

 private:
  const File& file_;
  const Work& work_;
  FileOffset position_;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kBlock);
};

/// The temporary file, within its limits.
class Destination {
 public:
  /// `declared` is the size that the packed file promises, or 0.
  static Result<Destination> create(const Unpacking& wanted, Bytes declared = 0) {
    if (declared > wanted.most_bytes()) return too_large(wanted.most_bytes(), wanted);
    HR_TRY(file, File::temporary());
    return Destination(std::move(file), wanted, declared);
  }

  Bytes size() const { return file_.size(); }
  Unpacked finish(bool cut_off = false) { return {std::move(file_), cut_off}; }

  /// Says whether to go on. `share_read` of the packed file tells how large the whole will be.
  Result<bool> add(ByteView bytes, double share_read) {
    const Bytes before = size();
    if (before + bytes.size() > wanted_.most_bytes()) return too_large(wanted_.most_bytes(), wanted_);
    const Result<Bytes> stored = file_.append(bytes);
    if (!stored) return tl::unexpected(with_room_needed(stored.error(), likely_size(share_read)));
    content_ += *stored;
    if (content_ > wanted_.most_content()) return too_large(wanted_.most_content(), wanted_);
    if (before >= kBlock || size() < kBlock) return true;
    std::array<uint8_t, 512> start{};
    file_.read(0, start);
    return format_of(start) != FileFormat::Unknown || wanted_.is_wanted(start);
  }

 private:
  Destination(File file, const Unpacking& wanted, Bytes declared)
      : file_(std::move(file)), wanted_(wanted), declared_(declared) {}

  Bytes likely_size(double share_read) const {
    const auto estimate = static_cast<Bytes>(static_cast<double>(size()) / share_read);
    // gzip declares only the low 32 bits.
    const bool may_have_wrapped = estimate > UINT32_MAX && declared_ <= UINT32_MAX;
    return declared_ < size() || may_have_wrapped ? estimate : declared_;
  }

  static tl::unexpected<Error> too_large(Bytes limit, const Unpacking& wanted) {
    return fail(ErrorCode::LimitExceeded,
                fmt::format("the file unpacks to more than {}, which is the limit for a {} of {}", format_bytes(limit),
                            wanted.noun, format_bytes(wanted.packed_size)),
                {{"If you trust the file, unpack it yourself and give heaproot the result.", ""}});
  }

  File file_;
  Unpacking wanted_;
  Bytes declared_;
  Bytes content_ = 0;
};

enum class Framing : uint8_t { Gzip, Raw };

Result<Unpacked> inflate_blocks(Blocks blocks, Framing framing, const Unpacking& wanted, Bytes declared = 0) {
  HR_TRY(out, Destination::create(wanted, declared));
  z_stream stream{};
  if (inflateInit2(&stream, framing == Framing::Gzip ? MAX_WBITS + 16 : -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  std::vector<uint8_t> buffer(kBlock);
  bool between_members = false;
  for (ByteBuffer input = blocks.next(); !input.empty(); input = blocks.next()) {
    stream.next_in = input.data();
    stream.avail_in = static_cast<uInt>(input.size());
    do {
      if (between_members) {
        if (stream.avail_in == 0) break;
        // Another gzip member may follow; anything else is padding.
        if (framing == Framing::Raw || *stream.next_in != 0x1F) return out.finish();
        inflateReset(&stream);
      }
      stream.next_out = buffer.data();
      stream.avail_out = static_cast<uInt>(buffer.size());
      const int status = inflate(&stream, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        return damaged("deflate", stream.msg != nullptr ? stream.msg : "it cannot be inflated");
      }
      HR_TRY(go_on, out.add(ByteView(buffer).first(buffer.size() - stream.avail_out), blocks.share_read()));
      if (!go_on) return out.finish();
      between_members = status == Z_STREAM_END;
    } while (stream.avail_in > 0 || stream.avail_out == 0);
  }
  return out.finish(!between_members);
}

Result<Unpacked> unpack_gzip(const File& packed, const Unpacking& wanted, const Work& work) {
  std::array<uint8_t, 4> trailer{};
  packed.read(packed.size() - std::min<Bytes>(packed.size(), trailer.size()), trailer);
  // A file that is cut off has any bytes there, which must not get it refused.
  const Bytes declared = std::min<Bytes>(load<uint32_t>(trailer.data()), wanted.most_bytes());
  return inflate_blocks(Blocks(packed, work), Framing::Gzip, wanted, declared);
}

/// Of the first frame. 0 if it does not say.
Bytes declared_zstd_size(const File& packed) {
  std::array<uint8_t, 18> header{};
  const Bytes size = ZSTD_getFrameContentSize(header.data(), packed.read(0, header));
  return size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR ? 0 : size;
}

Result<Unpacked> unpack_zstd(const File& packed, const Unpacking& wanted, const Work& work) {
  HR_TRY(out, Destination::create(wanted, declared_zstd_size(packed)));
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  // Dumps are often packed with `zstd --long=31`.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  Blocks blocks(packed, work);
  std::vector<uint8_t> buffer(kBlock);
  size_t still_expected = 1;
  for (ByteBuffer block = blocks.next(); !block.empty(); block = blocks.next()) {
    ZSTD_inBuffer input{block.data(), block.size(), 0};
    ZSTD_outBuffer output{};
    do {
      output = {buffer.data(), buffer.size(), 0};
      still_expected = ZSTD_decompressStream(context.get(), &output, &input);
      if (ZSTD_getErrorCode(still_expected) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(still_expected) != 0) return damaged("zstd", ZSTD_getErrorName(still_expected));
      HR_TRY(go_on, out.add(ByteView(buffer).first(output.pos), blocks.share_read()));
      if (!go_on) return out.finish();
    } while (input.pos < input.size || (output.pos == output.size && still_expected != 0));
  }
  return out.finish(still_expected != 0);
}

/// Lets minizip read a File, which may have no name.
struct ZipStream {
  const File& file;
  FileOffset position = 0;

  static ZipStream& of(void* stream) { return *static_cast<ZipStream*>(stream); }

  zlib_filefunc64_def functions() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](void* self, const void*, int) { return self; };
    table.zread_file = [](void* self, void*, void* out, uLong size) -> uLong {
      const size_t count = of(self).file.read(of(self).position, {static_cast<uint8_t*>(out), size});
      of(self).position += count;
      return static_cast<uLong>(count);
    };
    table.ztell64_file = [](void* self, void*) -> ZPOS64_T { return of(self).position; };
    table.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) -> long {
      if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += of(self).position;
      if (origin == ZLIB_FILEFUNC_SEEK_END) offset += of(self).file.size();
      of(self).position = offset;
      return 0;
    };
    table.zclose_file = [](void*, void*) { return 0; };
    table.zerror_file = [](void*, void*) { return 0; };
    return table;
  }
};

/// Moves to the one member that is wanted, since people zip logs and binaries along with it.
Result<Bytes> select_zip_member(unzFile zip, const Unpacking& wanted) {
  std::vector<std::string> names;
  unz64_file_pos position{};
  Bytes size = 0;
  bool unreadable_member = false;
  for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
    unz_file_info64 info{};
    std::array<char, 256> name{};
    if (unzGetCurrentFileInfo64(zip, &info, name.data(), name.size() - 1, nullptr, 0, nullptr, 0) != UNZ_OK) break;
    const bool encrypted = (info.flag & 1) != 0;
    if (encrypted || (info.compression_method != 0 && info.compression_method != Z_DEFLATED) ||
        unzOpenCurrentFile(zip) != UNZ_OK) {
      unreadable_member = true;
      continue;
    }
    std::array<uint8_t, 128> start{};
    unzReadCurrentFile(zip, start.data(), start.size());
    unzCloseCurrentFile(zip);
    if (!wanted.is_wanted(start)) continue;
    names.push_back(printable(name.data()));
    unzGetFilePos64(zip, &position);
    size = info.uncompressed_size;
  }
  if (names.size() > 1) {
    return fail(ErrorCode::UnknownFormat, fmt::format("the zip file holds several {}s ({}); unzip it and name one",
                                                      wanted.noun, fmt::join(names, ", ")));
  }
  if (names.empty()) {
    return fail(ErrorCode::UnknownFormat,
                unreadable_member
                    ? "the zip file is encrypted, or packed with a method other than deflate; unzip it first"
                    : "the zip file holds no " + std::string(wanted.noun));
  }
  unzGoToFilePos64(zip, &position);
  return size;
}

/// A zip file lists its members at its end. Without that list, the first member can still be read.
Result<Unpacked> salvage_zip(const File& packed, const Unpacking& wanted, const Work& work) {
  std::array<uint8_t, 30> header{};
  Cursor cursor(ByteView(header).first(packed.read(0, header)));
  const uint16_t method = cursor.seek(8).u16();
  const uint16_t name_size = cursor.seek(26).u16();
  const uint16_t extra_size = cursor.u16();
  if (!cursor.ok() || method != Z_DEFLATED) {
    return fail(ErrorCode::Truncated, "the zip file is cut off: the list of its members is missing");
  }
  return inflate_blocks(Blocks(packed, work, header.size() + name_size + extra_size), Framing::Raw, wanted);
}

Result<Unpacked> unpack_zip(const File& packed, const Unpacking& wanted, const Work& work) {
  ZipStream stream{packed};
  zlib_filefunc64_def functions = stream.functions();
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen2_64("", &functions), unzClose);
  if (!zip) return salvage_zip(packed, wanted, work);
  HR_TRY(size, select_zip_member(zip.get(), wanted));
  HR_TRY(out, Destination::create(wanted, size));
  if (unzOpenCurrentFile(zip.get()) != UNZ_OK) return damaged("zip", "a member's header is wrong");
  std::vector<uint8_t> buffer(kBlock);
  while (const int count = unzReadCurrentFile(zip.get(), buffer.data(), kBlock)) {
    if (count < 0) return damaged("zip", "it cannot be inflated");
    HR_CHECK(out.add(ByteView(buffer).first(count), 1));
    work.report("Unpacking", static_cast<double>(out.size()) / static_cast<double>(size));
  }
  if (unzCloseCurrentFile(zip.get()) != UNZ_OK) return damaged("zip", "its checksum is wrong");
  return out.finish();
}

}  // namespace

const Decompressor* decompressor_for(FileFormat format) {
  static constexpr Decompressor kGzip{"gzip", unpack_gzip};
  static constexpr Decompressor kZstd{"zstd", unpack_zstd};
  static constexpr Decompressor kZip{"zip", unpack_zip};
  switch (format) {
    case FileFormat::Gzip: return &kGzip;
    case FileFormat::Zstd: return &kZstd;
    case FileFormat::Zip: return &kZip;
    default: return nullptr;
  }
}

}  // namespace heaproot
