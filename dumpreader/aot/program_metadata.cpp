// A record is a row of numbers of variable length. A reference to another is its offset, and a list is a count and so
// many references. Only the first members of each record are read, which have been the same in every version.
#include "dumpreader/aot/program_metadata.h"

#include <fmt/format.h>

#include <bit>
#include <unordered_set>

#include "base/cursor.h"

namespace heaproot {
namespace {

constexpr uint32_t kProgramMetadataSignature = 0xDEAD'DFFD;
constexpr size_t kLongestNamePart = 1024;
constexpr size_t kMostNameBytes = 256 * kMiB;

class MetadataRecord {
 public:
  MetadataRecord(ByteView bytes, uint32_t offset) : bytes_(bytes), cursor_(bytes, offset) {}

  bool ok() const { return cursor_.ok(); }

  /// It has as many more bytes as its first has low bits set.
  uint32_t number() {
    const uint8_t first = Cursor(cursor_).u8();
    const auto size = static_cast<size_t>(std::min(std::countr_one(first), 4)) + 1;
    return static_cast<uint32_t>(cursor_.sized(size) >> (size == 5 ? 8 : size));
  }
  MetadataRecord& skip(int numbers) {
    for (; numbers > 0; --numbers) number();
    return *this;
  }
  std::string_view counted_bytes() { return as_text(cursor_.take(number())); }
  std::string name() {
    const uint32_t offset = number();
    return offset == 0 ? "" : std::string(MetadataRecord(bytes_, offset).counted_bytes().substr(0, kLongestNamePart));
  }
  std::vector<uint32_t> list() {
    std::vector<uint32_t> offsets;
    for (uint32_t left = number(); left > 0 && ok(); --left) offsets.push_back(number());
    return offsets;
  }

 private:
  ByteView bytes_;
  Cursor cursor_;
};

class ProgramMetadataReader {
 public:
  explicit ProgramMetadataReader(ByteView bytes) : bytes_(bytes), work_left_(4 * bytes.size()) {}

  /// Flags, its name, a hash algorithm, its version, its key, its culture, and the global namespace.
  std::optional<ProgramAssembly> read_assembly(uint32_t offset) {
    if (!enter(offset)) return std::nullopt;
    MetadataRecord record(bytes_, offset);
    ProgramAssembly assembly{record.skip(1).name()};
    const std::array version = {record.skip(1).number(), record.number(), record.number(), record.number()};
    assembly.version = fmt::to_string(fmt::join(version, "."));
    assembly.public_key = record.counted_bytes().substr(0, kLongestNamePart);
    std::vector<std::pair<uint32_t, std::string>> waiting = {{record.skip(1).number(), ""}};
    if (!record.ok() || assembly.name.empty()) return std::nullopt;
    while (!waiting.empty()) {
      auto [next, name] = std::move(waiting.back());
      waiting.pop_back();
      if (!enter(next)) continue;
      // Its parent, its name, its types, its forwarders, and its own namespaces.
      MetadataRecord space(bytes_, next);
      name += (name.empty() ? "" : ".") + space.skip(1).name();
      for (const uint32_t type : list_in(space)) add_type(type, name, assembly.types);
      list_in(space);
      for (const uint32_t inner : list_in(space)) {
        if (afford(name.size())) waiting.emplace_back(inner, name);
      }
      assembly.namespaces.push_back(std::move(name));
    }
    return assembly;
  }

 private:
  /// In a damaged file, records may refer to each other in a circle, or overlap.
  bool enter(uint32_t offset) { return seen_.size() < kMostProgramNames && seen_.insert(offset).second; }
  bool afford(size_t name_bytes) { return name_bytes < kLongestName && (name_bytes_ += name_bytes) < kMostNameBytes; }
  std::vector<uint32_t> list_in(MetadataRecord& record) {
    std::vector<uint32_t> offsets = work_left_ > 0 ? record.list() : std::vector<uint32_t>();
    work_left_ -= std::min(work_left_, offsets.size());
    return offsets;
  }

  void add_type(uint32_t outermost, const std::string& name_space, std::vector<NestedNames>& types) {
    std::vector<std::pair<uint32_t, NestedNames>> waiting = {{outermost, {}}};
    while (!waiting.empty()) {
      auto [next, names] = std::move(waiting.back());
      waiting.pop_back();
      if (!enter(next)) continue;
      // Flags, its base, its namespace, its name, two sizes, the type around it, and those inside it.
      MetadataRecord type(bytes_, next);
      names.push_back((names.empty() && !name_space.empty() ? name_space + "." : "") + type.skip(3).name());
      size_t size = 0;
      for (const std::string& name : names) size += name.size() + sizeof(std::string);
      for (const uint32_t inner : list_in(type.skip(3))) {
        if (afford(size)) waiting.emplace_back(inner, names);
      }
      if (type.ok() && afford(size)) types.push_back(std::move(names));
    }
  }

  ByteView bytes_;
  std::unordered_set<uint32_t> seen_;
  size_t work_left_;
  size_t name_bytes_ = 0;
};

}  // namespace

std::optional<std::vector<ProgramAssembly>> parse_program_metadata(ByteView bytes) {
  if (Cursor(bytes).u32() != kProgramMetadataSignature || bytes.size() > kLargestProgramMetadata) return std::nullopt;
  ProgramMetadataReader reader(bytes);
  std::vector<ProgramAssembly> assemblies;
  for (const uint32_t offset : MetadataRecord(bytes, 4).list()) {
    if (auto assembly = reader.read_assembly(offset)) assemblies.push_back(std::move(*assembly));
  }
  return assemblies;
}

}  // namespace heaproot
