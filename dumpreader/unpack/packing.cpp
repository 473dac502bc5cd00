#include "dumpreader/unpack/packing.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"

namespace heaproot {
namespace {

struct PackingSignature {
  Packing packing;
  std::string_view name;
  std::string_view bytes;
  size_t offset = 0;
};

constexpr auto kPackingSignatures = std::to_array<PackingSignature>({
    {Packing::Gzip, "gzip", "\x1F\x8B"},
    {Packing::Zstd, "zstd", "\x28\xB5\x2F\xFD"},
    {Packing::Zstd, "zstd", "\x50\x2A\x4D\x18"},  // The skippable frame that pzstd starts with.
    {Packing::Zip, "zip", "PK\3\4"},
    {Packing::Zip, "zip", "PK\5\6"},
    {Packing::SevenZip, "7z", "7z\xBC\xAF"},
    {Packing::Xz, "xz", "\3757zXZ"},
    {Packing::Lz4, "lz4", "\x04\x22\x4D\x18"},
    // Before bzip2, since a tar file starts with a name.
    {Packing::Tar, "tar", "ustar", 257},
    {Packing::Bzip2, "bzip2", "BZh"},
});

}  // namespace

Packing packing_of(ByteView start) {
  for (const PackingSignature& signature : kPackingSignatures) {
    if (start.size() > signature.offset && as_text(start).substr(signature.offset).starts_with(signature.bytes))
      return signature.packing;
  }
  return Packing::None;
}

std::string_view packing_name(Packing packing) {
  const auto found = std::ranges::find(kPackingSignatures, packing, &PackingSignature::packing);
  return found == kPackingSignatures.end() ? "" : found->name;
}

}  // namespace heaproot
