// The framing of blocks. Up to version 5 each is a FastSerialization object; version 6 gives each a kind and a size.
#include "traces/nettrace/nettrace_reader.h"

#include <fmt/format.h>

#include "traces/encoding.h"
#include "traces/nettrace/block_decoder.h"

namespace heaproot::traces {
namespace {

constexpr std::string_view kNettraceMagic = "Nettrace";
constexpr uint32_t kNewestNettrace = 6;
/// The runtime's blocks have about 100 KB, so a size beyond this is damage.
constexpr size_t kLargestBlock = 64 * kMiB;

/// Hands out the stream in pieces that last until the next call. It never waits for more than is asked for.
class StreamWindow {
 public:
  explicit StreamWindow(const ByteStream& stream) : stream_(stream) {}

  /// Fewer bytes only at the end of the stream.
  ByteView take(size_t count) {
    if (end_ - start_ < count) fill(count);
    const ByteView piece = ByteView(buffer_).subspan(start_, std::min(count, end_ - start_));
    start_ += piece.size();
    position_ += piece.size();
    ended_ = ended_ || piece.size() < count;
    return piece;
  }
  uint32_t u32() { return Cursor(take(4)).u32(); }

  FileOffset position() const { return position_; }
  /// Whether anything that was asked for was missing.
  bool ended() const { return ended_; }

 private:
  void fill(size_t count) {
    std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
    buffer_.resize(std::max(buffer_.size(), count));
    while (end_ < count && !ended_) {
      const size_t added = stream_(ByteBuffer(buffer_).subspan(end_));
      if (added == 0) return;
      end_ += added;
    }
  }

  const ByteStream& stream_;
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(kMiB);
  size_t start_ = 0;
  size_t end_ = 0;
  FileOffset position_ = 0;
  bool ended_ = false;
};

enum class Ending : uint8_t { Whole, CutOff, Damaged, TooNew };

BlockKind kind_of_object(std::string_view name) {
  if (name == "Trace") return BlockKind::Trace;
  if (name == "EventBlock") return BlockKind::Events;
  if (name == "MetadataBlock") return BlockKind::Metadata;
  if (name == "StackBlock") return BlockKind::Stacks;
  return name == "SPBlock" ? BlockKind::SequencePoint : BlockKind::Unknown;
}

Ending read_objects(StreamWindow& window, BlockDecoder& decoder) {
  constexpr uint8_t kNullTag = 1;
  constexpr uint8_t kBeginTag = 5;
  constexpr size_t kTraceObjectSize = 48;
  constexpr size_t kLongestTypeName = 64;
  while (true) {
    const uint8_t tag = Cursor(window.take(1)).u8();
    if (tag == kNullTag) return Ending::Whole;
    // A crash of the machine can leave zeros in place of the last writes.
    if (tag != kBeginTag) return tag == 0 ? Ending::CutOff : Ending::Damaged;
    Cursor type(window.take(14));
    const uint32_t oldest_reader = type.skip(6).u32();
    const uint32_t name_size = type.u32();
    if (name_size > kLongestTypeName) return Ending::Damaged;
    const BlockKind kind = kind_of_object(as_text(window.take(name_size)));
    window.take(1);
    if (kind == BlockKind::Trace && oldest_reader >= kNewestNettrace) return Ending::TooNew;
    const size_t size = kind == BlockKind::Trace ? kTraceObjectSize : window.u32();
    if (size > kLargestBlock) return Ending::Damaged;
    if (kind != BlockKind::Trace) window.take(align_up(window.position(), 4) - window.position());
    const ByteView block = window.take(size);
    decoder.decode(kind, block, window.ended());
    window.take(1);
    if (window.ended()) return Ending::CutOff;
  }
}

Ending read_sized_blocks(StreamWindow& window, BlockDecoder& decoder) {
  while (true) {
    const uint32_t header = window.u32();
    if (window.ended()) return Ending::CutOff;
    const auto kind = static_cast<BlockKind>(header >> 24);
    if (kind == BlockKind::End) return Ending::Whole;
    const ByteView block = window.take(header & 0xFFFFFF);
    decoder.decode(kind, block, window.ended());
  }
}

}  // namespace

bool is_nettrace(ByteView first_bytes) { return as_text(first_bytes).starts_with(kNettraceMagic); }

Result<TraceFacts> read_nettrace(const ByteStream& stream, EventSink& sink) {
  StreamWindow window(stream);
  if (!is_nettrace(window.take(kNettraceMagic.size())) && !window.ended())
    return fail(ErrorCode::UnknownFormat, "this is not a .nettrace");
  // The length of FastSerialization's signature, or 0 before the version.
  const bool is_sized = window.u32() == 0;
  const uint32_t major = Cursor(window.take(is_sized ? 8 : 20)).u32();
  BlockDecoder decoder(sink, is_sized);
  Ending ending = Ending::TooNew;
  if (!is_sized) ending = read_objects(window, decoder);
  if (is_sized && major <= kNewestNettrace) ending = read_sized_blocks(window, decoder);
  if (ending == Ending::TooNew) {
    return fail(
        ErrorCode::UnsupportedVersion,
        fmt::format("this .nettrace is of a version after {}, the newest that heaproot reads", kNewestNettrace));
  }
  if (!decoder.has_header()) {
    if (window.ended()) return fail(ErrorCode::Truncated, "the trace is cut off before its first event");
    return fail(ErrorCode::Corrupt, "the trace's header is damaged",
                {{"Copy the file again from where it was made, in binary mode.", ""}});
  }
  TraceFacts facts = decoder.finish();
  facts.cut_off = ending != Ending::Whole;
  if (ending == Ending::Damaged) ++facts.damaged_blocks;
  return facts;
}

}  // namespace heaproot::traces
