#include "dumpreader/unpack/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "base/cursor.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// A 7z file lists its members at its end, and its header says where.
bool lacks_its_list(const File& seven_zip) {
  std::array<uint8_t, 32> header{};
  const size_t size = seven_zip.read(0, header);
  return size + load<uint64_t>(&header[12]) + load<uint64_t>(&header[20]) > seven_zip.size();
}

}  // namespace

struct ArchiveCallbacks {
  static la_ssize_t read(::archive* /*handle*/, void* reader, const void** bytes) {
    ArchiveReader& self = *static_cast<ArchiveReader*>(reader);
    try {
      Result<ByteView> block = self.packed_.next();
      if (block) {
        self.input_has_ended_ = block->empty();
        *bytes = block->data();
        return static_cast<la_ssize_t>(block->size());
      }
      self.input_error_ = std::move(block.error());
    } catch (...) {
      self.thrown_ = std::current_exception();
    }
    return -1;
  }

  static la_int64_t seek(::archive* /*handle*/, void* reader, la_int64_t offset, int origin) {
    ArchiveReader& self = *static_cast<ArchiveReader*>(reader);
    FileStream& stream = *self.seekable_;
    const FileOffset target = offset + (origin == SEEK_CUR   ? stream.position
                                        : origin == SEEK_END ? stream.file.size()
                                                             : 0);
    self.input_has_ended_ = target > stream.file.size();
    if (self.input_has_ended_) return ARCHIVE_FATAL;
    stream.position = target;
    return static_cast<la_int64_t>(target);
  }
};

ArchiveReader::ArchiveReader(Packing packing, ByteStream& packed, FileStream* seekable)
    : packing_(packing), packed_(packed), seekable_(seekable), handle_(archive_read_new()) {
  if (handle_ == nullptr) throw std::bad_alloc();
}

ArchiveReader::~ArchiveReader() { archive_read_free(handle_); }

Result<std::unique_ptr<ArchiveReader>> ArchiveReader::open(Packing packing, ByteStream& packed, FileStream* seekable) {
  auto reader = std::make_unique<ArchiveReader>(packing, packed, seekable);
  ::archive* handle = reader->handle_;
  switch (packing) {
    case Packing::Xz: archive_read_support_filter_xz(handle); break;
    case Packing::Bzip2: archive_read_support_filter_bzip2(handle); break;
    case Packing::Lz4: archive_read_support_filter_lz4(handle); break;
    case Packing::Zip: archive_read_support_format_zip(handle); break;
    case Packing::SevenZip: archive_read_support_format_7zip(handle); break;
    default: archive_read_support_format_tar(handle);
  }
  if (!has_members(packing)) archive_read_support_format_raw(handle);
  if (seekable != nullptr) archive_read_set_seek_callback(handle, ArchiveCallbacks::seek);
  reader->cut_off = packing == Packing::SevenZip && seekable != nullptr && lacks_its_list(seekable->file);
  if (reader->cut_off) return reader;
  reader->is_open_ = archive_read_open(handle, reader.get(), nullptr, ArchiveCallbacks::read, nullptr) >= ARCHIVE_WARN;
  if (!reader->is_open_) {
    HR_CHECK(reader->explain_failure());
  } else if (!has_members(packing)) {
    if (archive_filter_count(handle) < 2) return damaged_data(packing_name(packing), "its header is wrong");
    HR_CHECK(reader->next_member());
  }
  return reader;
}

Status ArchiveReader::explain_failure() {
  member_has_ended_ = true;
  if (thrown_) std::rethrow_exception(thrown_);
  if (input_error_) return tl::unexpected(*input_error_);
  if (archive_errno(handle_) == ENOMEM) throw std::bad_alloc();
  // Before a format is chosen, libarchive 3.6 would call a stray pointer here.
  if (is_open_ && archive_read_has_encrypted_entries(handle_) > 0)
    return fail(ErrorCode::UnknownFormat, "the archive is encrypted", {{"Unpack it with its password first.", ""}});
  cut_off = input_has_ended_;
  if (cut_off) return {};
  const char* reason = archive_error_string(handle_);
  return damaged_data(packing_name(packing_), printable(reason != nullptr ? reason : "it cannot be unpacked"));
}

Result<std::optional<ArchiveReader::Member>> ArchiveReader::next_member() {
  if (cut_off) return std::nullopt;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(handle_, &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
    HR_CHECK(explain_failure());
    return std::nullopt;
  }
  position_ = block_start_ = 0;
  block_ = {};
  member_has_ended_ = false;
  declared = std::max<la_int64_t>(archive_entry_size(entry), 0);
  const char* name = archive_entry_pathname_utf8(entry);
  return Member{name != nullptr ? printable(name) : "unnamed-" + std::to_string(archive_file_count(handle_)),
                archive_entry_filetype(entry) == AE_IFREG, archive_entry_is_encrypted(entry) != 0};
}

Status ArchiveReader::fetch_block() {
  const void* bytes = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(handle_, &bytes, &size, &offset);
  member_has_ended_ = status == ARCHIVE_EOF;
  // A wrong checksum is only a warning to libarchive.
  if (status != ARCHIVE_OK && !member_has_ended_) return explain_failure();
  block_ = {static_cast<const uint8_t*>(bytes), size};
  if (packing_ == Packing::Tar) block_start_ = std::max<la_int64_t>(offset, 0);
  return {};
}

Result<ByteView> ArchiveReader::next() {
  static const std::vector<uint8_t> kZeros(kStreamBlock);
  while (position_ >= block_start_ && block_.empty()) {
    if (member_has_ended_) return ByteView();
    HR_CHECK(fetch_block());
  }
  const ByteView bytes = position_ < block_start_
                             ? ByteView(kZeros).first(std::min<Bytes>(block_start_ - position_, kZeros.size()))
                             : std::exchange(block_, {});
  position_ += bytes.size();
  return bytes;
}

}  // namespace heaproot
