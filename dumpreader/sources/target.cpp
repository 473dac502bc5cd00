#include "dumpreader/sources/target.h"

#include <algorithm>
#include <unordered_map>

namespace heaproot {

std::string_view os_name(Os os) { return os == Os::Linux ? "linux" : "windows"; }

std::string_view arch_name(Arch arch) {
  switch (arch) {
    case Arch::X64: return "x64";
    case Arch::X86: return "x86";
    case Arch::Arm64: return "arm64";
    case Arch::Arm: return "arm";
    case Arch::Other: break;
  }
  return "other";
}

const FileMapping* Target::mapping_at(Address address) const {
  const auto found = std::ranges::upper_bound(mappings, address, {}, [](const auto& item) { return item.range.end; });
  return found != mappings.end() && found->range.contains(address) ? &*found : nullptr;
}

std::vector<NativeModule> modules_of(const std::vector<FileMapping>& mappings) {
  // The runtime maps some files a second time, far away. The module is the first run of a file's mappings.
  constexpr Bytes kLargestGap = 4 * kMiB;
  std::vector<NativeModule> modules;
  std::unordered_map<std::string_view, size_t> by_path;
  for (const FileMapping& mapping : mappings) {
    // Shared anonymous memory has a name but no file.
    if (mapping.path.starts_with("/memfd:") || mapping.path.starts_with("/dev/")) continue;
    const auto [known, fresh] = by_path.try_emplace(mapping.path, modules.size());
    if (fresh) {
      modules.push_back({mapping.path, mapping.range});
    } else if (AddressRange& range = modules[known->second].range; mapping.range.start - range.end <= kLargestGap) {
      range.end = mapping.range.end;
    }
  }
  return modules;
}

}  // namespace heaproot
