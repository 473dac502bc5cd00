#include "dumpreader/unpack/unpack.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/text.h"
#include "dumpreader/unpack/archive_reader.h"
#include "dumpreader/unpack/decoders.h"
#include "dumpreader/unpack/input_path.h"

namespace heaproot {
namespace {

/// A dump that was zipped to mail it and then gzipped by a tool still opens; a file that contains itself does not.
/// A compressed tar file is one layer.
constexpr int kMostLayers = 3;
constexpr size_t kMostMembers = 100'000;
constexpr size_t kMostNamesShown = 20;

tl::unexpected<Error> beyond_limit(std::string message) {
  return fail(ErrorCode::LimitExceeded, std::move(message),
              {{"If you trust the file, unpack it yourself and give heaproot the result.", ""}});
}

/// Counts bytes against a limit that grows with the packed file.
class ByteLimit {
 public:
  ByteLimit(Bytes packed, Bytes factor) : packed_(packed), most_(std::max(kAlwaysAllowed, packed * factor)) {}

  Status check(Bytes bytes) const {
    if (bytes <= most_) return {};
    return beyond_limit(fmt::format("the file unpacks to more than {}, which is the limit for one of {}",
                                    format_bytes(most_), format_bytes(packed_)));
  }
  Status add(Bytes bytes) { return check(used_ += bytes); }

 private:
  static constexpr Bytes kAlwaysAllowed = 4'000'000'000;

  Bytes packed_;
  Bytes most_;
  Bytes used_ = 0;
};

/// Shows a stream's first bytes, and then gives all of it.
class PeekedStream final : public ByteStream {
 public:
  PeekedStream(ByteStream& source, ByteLimit& limit) : source_(source), limit_(limit) {}

  Result<ByteView> peek() {
    while (start_.size() < kTellingBytes) {
      HR_TRY(bytes, pull());
      if (bytes.empty()) break;
      start_.insert(start_.end(), bytes.begin(), bytes.end());
    }
    declared = source_.declared;
    return ByteView(start_);
  }

  Result<ByteView> next() override { return std::exchange(has_given_start_, true) ? pull() : ByteView(start_); }

 private:
  Result<ByteView> pull() {
    HR_TRY(bytes, source_.next());
    HR_CHECK(limit_.add(bytes.size()));
    return bytes;
  }

  ByteStream& source_;
  ByteLimit& limit_;
  std::vector<uint8_t> start_;
  bool has_given_start_ = false;
};

template <typename Take>
Status for_each_block(ByteStream& stream, Take take) {
  while (true) {
    HR_TRY(bytes, stream.next());
    if (bytes.empty()) return {};
    HR_CHECK(take(bytes));
  }
}

Result<std::unique_ptr<ByteStream>> decode(Packing packing, ByteStream& packed) {
  if (packing == Packing::Gzip) return decode_gzip(packed);
  if (packing == Packing::Zstd) return decode_zstd(packed);
  return ArchiveReader::open(packing, packed, nullptr);
}

/// Where in the packed file a stream lies.
struct Nesting {
  /// With those of the members around it. Empty outside any archive.
  std::string member;
  int layers = 0;
  bool is_decoded = false;
};

// NOLINTBEGIN(misc-no-recursion): as deep as kMostLayers allows.
class Unpacker {
 public:
  Unpacker(const File& packed, const InputPath& path, const WantedContent& wanted, const Work& work)
      : packed_(packed, work),
        path_(path),
        wanted_(wanted),
        work_(work),
        // A kernel core is a few MB of content among the 256 GB that the GC reserves.
        unpacked_(packed.size(), 200'000),
        // Runs of zeros take no disk. Dumps pack about 50 to 1.
        stored_(packed.size(), 2'000) {}

  Result<Unpacked> run(Packing packing) {
    HR_CHECK(open_layer(packing, packed_, &packed_, {}));
    if (!found_ || matches_ > 1) return refusal(packing);
    if (bundled_->folders().empty()) bundled_.reset();
    return Unpacked{std::move(*found_), std::string(packing_name(packing)), cut_off_, std::move(bundled_)};
  }

 private:
  Status open_layer(Packing packing, ByteStream& stream, FileStream* file, Nesting at) {
    if ((packing != Packing::Tar || !at.is_decoded) && ++at.layers > kMostLayers)
      return beyond_limit(fmt::format("the file is compressed more than {} times over", kMostLayers));
    at.is_decoded = !has_members(packing);
    if (at.is_decoded) {
      HR_TRY(decoded, decode(packing, stream));
      return take(*decoded, at);
    }
    if (file != nullptr || packing == Packing::Tar) return read_members(packing, stream, file, at);
    HR_TRY(copy, store(stream));
    FileStream seekable(copy, work_);
    return read_members(packing, seekable, &seekable, at);
  }

  Status read_members(Packing packing, ByteStream& stream, FileStream* file, const Nesting& at) {
    HR_TRY(archive, ArchiveReader::open(packing, stream, file));
    while (true) {
      HR_TRY(member, archive->next_member());
      if (!member) break;
      if (++members_ > kMostMembers)
        return beyond_limit(fmt::format("the archive has more than {} members", format_count(kMostMembers)));
      is_encrypted_ = is_encrypted_ || member->is_encrypted;
      if (!member->is_file || member->is_encrypted) continue;
      const size_t matches_before = matches_;
      Status taken = take(*archive, {at.member.empty() ? member->name : at.member + "/" + member->name, at.layers});
      if (taken) continue;
      // A damaged log beside the dump is no reason to refuse the dump.
      if (taken.error().code != ErrorCode::Corrupt || matches_ > matches_before) return taken;
      if (!damage_) damage_ = std::move(taken.error());
    }
    ends_early_ = ends_early_ || archive->cut_off;
    return {};
  }

  Status take(ByteStream& stream, const Nesting& at) {
    const bool had_found = found_.has_value();
    PeekedStream content(stream, unpacked_);
    HR_TRY(start, content.peek());
    if (wanted_.is_wanted(start)) {
      HR_CHECK(take_wanted(content, at.member));
    } else if (const Packing packing = packing_of(start); packing != Packing::None) {
      HR_CHECK(open_layer(packing, content, nullptr, at));
    } else if (at.member.empty()) {
      // Its start is enough to say what it is.
      HR_TRY(file, File::temporary());
      HR_CHECK(file.append(start));
      found_ = std::move(file);
      is_foreign_ = true;
    } else if (wanted_.with_binaries && BundledFiles::is_useful(at.member, start)) {
      HR_CHECK(bundle(content, at.member));
    }
    if (had_found || !found_) return {};
    // Checksums come at the end.
    if (!is_foreign_) HR_CHECK(for_each_block(content, [](ByteView) { return Status(); }));
    cut_off_ = cut_off_ || stream.cut_off;
    return {};
  }

  Status take_wanted(ByteStream& content, const std::string& member) {
    if (names_.size() < kMostNamesShown) names_.push_back(member);
    const bool is_chosen = path_.member.empty() || member == path_.member || member.ends_with("/" + path_.member);
    if (!is_chosen || ++matches_ > 1) return {};
    HR_TRY(file, store(content));
    found_ = std::move(file);
    return {};
  }

  Result<File> store(ByteStream& content) {
    HR_CHECK(unpacked_.check(content.declared));
    HR_TRY(file, File::temporary());
    HR_CHECK(for_each_block(content, [&](ByteView bytes) -> Status {
      const Result<Bytes> stored = file.append(bytes);
      if (!stored) return tl::unexpected(with_room_needed(stored.error(), likely_size(content, file.size())));
      return stored_.add(*stored);
    }));
    return std::move(file);
  }

  Bytes likely_size(const ByteStream& content, Bytes so_far) const {
    if (content.declared >= so_far && content.declared > 0) return content.declared;
    const auto estimate = static_cast<Bytes>(static_cast<double>(so_far) / packed_.share_read());
    // A gzip file ends in the low 32 bits of its size.
    std::array<uint8_t, 4> bytes{};
    packed_.file.read(0, bytes);
    if (packing_of(bytes) != Packing::Gzip || estimate > UINT32_MAX) return estimate;
    packed_.file.read(packed_.file.size() - bytes.size(), bytes);
    return std::max<Bytes>(load<uint32_t>(bytes.data()), so_far);
  }

  Status bundle(ByteStream& content, const std::string& member) {
    HR_TRY(path, bundled_->place_for(member));
    if (path.empty()) return {};
    HR_TRY(file, StagedFile::create(path, kOwnerOnly));
    FileOffset size = 0;
    HR_CHECK(for_each_block(content, [&](ByteView bytes) {
      return stored_.add(bytes.size()).and_then([&] {
        return file->write(std::exchange(size, size + bytes.size()), bytes);
      });
    }));
    return file->commit();
  }

  tl::unexpected<Error> refusal(Packing packing) const {
    const std::string archive = fmt::format("the {} file", packing_name(packing));
    if (!names_.empty() && !names_.front().empty()) {
      const std::string what = matches_ > 1 ? fmt::format("several {}s", wanted_.noun)
                                            : fmt::format("no {} called {}, but these", wanted_.noun, path_.member);
      return fail(ErrorCode::UnknownFormat, fmt::format("{} holds {}: {}", archive, what, fmt::join(names_, ", ")),
                  {{fmt::format("Choose one, as in {}{}{}", path_.file, kMemberSeparator, names_.front()), ""}});
    }
    if (!names_.empty())
      return fail(ErrorCode::Usage, archive + " is only compressed, and has no members to choose from");
    if (damage_) return tl::unexpected(*damage_);
    if (is_encrypted_)
      return fail(ErrorCode::UnknownFormat, archive + " is encrypted", {{"Unpack it with its password first.", ""}});
    if (ends_early_)
      return fail(ErrorCode::Truncated, fmt::format("{} is cut off before any {}", archive, wanted_.noun),
                  {copy_again_hint()});
    return fail(ErrorCode::UnknownFormat, fmt::format("{} holds no {}", archive, wanted_.noun),
                {{"List its members, to see whether it is the file that you meant.", ""}});
  }

  FileStream packed_;
  const InputPath& path_;
  const WantedContent& wanted_;
  const Work& work_;
  ByteLimit unpacked_;
  ByteLimit stored_;
  size_t members_ = 0;

  std::optional<File> found_;
  bool is_foreign_ = false;
  bool cut_off_ = false;
  std::shared_ptr<BundledFiles> bundled_ = std::make_shared<BundledFiles>();
  /// Of the members that are wanted, and how many of them `path_` leaves to choose from.
  std::vector<std::string> names_;
  size_t matches_ = 0;
  /// Why there may be none.
  std::optional<Error> damage_;
  bool is_encrypted_ = false;
  bool ends_early_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Result<Unpacked> open_unpacked(const std::string& path, const WantedContent& wanted, const Work& work) {
  const InputPath parts(path);
  HR_TRY(file, parts.is_standard_input() ? File::standard_input() : File::open(parts.file));
  std::array<uint8_t, kTellingBytes> bytes{};
  const ByteView start = ByteView(bytes).first(file.read(0, bytes));
  const Packing packing = wanted.is_wanted(start) ? Packing::None : packing_of(start);
  if (packing != Packing::None) return Unpacker(file, parts, wanted, work).run(packing);
  if (!parts.member.empty()) return fail(ErrorCode::Usage, "this is no archive, so it has no members to choose from");
  return Unpacked{std::move(file)};
}

}  // namespace heaproot
