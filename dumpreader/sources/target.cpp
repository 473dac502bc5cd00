#include "dumpreader/sources/target.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "base/text.h"
#include "dumpreader/unpack/bundled_files.h"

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

std::vector<std::string> Target::binary_folders(std::vector<std::string> given) const {
  if (bundled) given.insert(given.end(), bundled->folders().begin(), bundled->folders().end());
  return given;
}

const FileMapping* Target::mapping_at(Address address) const {
  const auto found = std::ranges::upper_bound(mappings, address, {}, [](const auto& item) { return item.range.end; });
  return found != mappings.end() && found->range.contains(address) ? &*found : nullptr;
}

RangeSet Target::writable_memory() const {
  RangeSet writable;
  for (const MemoryRegion& region : regions) {
    if (region.writable && !region.is_vast()) writable.append(region.range);
  }
  return writable;
}

RangeSet Target::anonymous_memory() const {
  std::vector<AddressRange> backed;
  for (const FileMapping& mapping : mappings) backed.push_back(mapping.range);
  for (const MemoryRegion& region : regions) {
    if (region.is_view) backed.push_back(region.range);
  }
  return writable_memory() - RangeSet(std::move(backed));
}

RangeSet Target::glibc_variables() const {
  RangeSet library;
  for (const FileMapping& mapping : mappings) {
    const std::string_view name = base_name(mapping.path);
    if (name == "libc.so.6" || name.starts_with("libc-2.")) library.append(mapping.range);
  }
  return library & writable_memory();
}

std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view kDeleted = " (deleted)";
  return path.ends_with(kDeleted) ? path.substr(0, path.size() - kDeleted.size()) : path;
}

std::string shared_runtime_version(std::string_view library_path) {
  const auto parent = [](std::string_view path) {
    return path.substr(0, path.size() - std::min(path.size(), base_name(path).size() + 1));
  };
  const std::string_view version = base_name(parent(library_path));
  const bool is_number = version.find_first_of("123456789") == 0;
  return is_number && base_name(parent(parent(library_path))) == "Microsoft.NETCore.App" ? std::string(version) : "";
}

void Target::find_modules(Address entry_point) {
  if (const FileMapping* program = mapping_at(entry_point)) executable = program->path;
  // A file may be mapped many times: a single-file app's executable is, once for each assembly in it. The module is
  // the run of mappings that holds the entry point, or else the longest that starts with the file's first byte.
  struct Run {
    NativeModule module;
    std::tuple<bool, bool, size_t> rank;
  };
  constexpr Bytes kLargestGap = 4 * kMiB;
  std::vector<Run> runs;
  for (const FileMapping& mapping : mappings) {
    // The kernel's own pages and shared anonymous memory have names but no files.
    if (!mapping.path.starts_with('/') || mapping.path.starts_with("/memfd:") || mapping.path.starts_with("/dev/"))
      continue;
    const bool continues = !runs.empty() && runs.back().module.path == mapping.path &&
                           mapping.range.start - runs.back().module.range.end <= kLargestGap;
    if (!continues) runs.push_back({{mapping.path, mapping.range}, {false, mapping.offset == 0, 0}});
    auto& [has_entry_point, from_first_byte, length] = runs.back().rank;
    runs.back().module.range.end = mapping.range.end;
    has_entry_point = has_entry_point || mapping.range.contains(entry_point);
    ++length;
  }
  std::ranges::stable_sort(runs, std::greater(), &Run::rank);
  std::unordered_set<std::string_view> seen;
  for (const Run& run : runs) {
    if (seen.insert(run.module.path).second) modules.push_back(run.module);
  }
  std::ranges::sort(modules, {}, [](const NativeModule& module) { return module.range.start; });
}

}  // namespace heaproot
