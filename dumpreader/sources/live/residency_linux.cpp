#include <fcntl.h>
#include <unistd.h>

#include "base/memory_limits.h"
#include "base/procfs.h"
#include "dumpreader/sources/live/residency.h"

namespace heaproot {
namespace {

// The bits of an entry of /proc/PID/pagemap.
constexpr uint64_t kPagePresent = uint64_t{1} << 63;
constexpr uint64_t kPageSwapped = uint64_t{1} << 62;
constexpr uint64_t kPageOfFile = uint64_t{1} << 61;
constexpr uint64_t kPageExclusive = uint64_t{1} << 56;

std::optional<RangeSet> pages_where(uint32_t pid, const RangeSet& among, bool (*is_wanted)(uint64_t)) {
  const int page_map = ::open(procfs::path_of(pid, "pagemap").c_str(), O_RDONLY | O_CLOEXEC);
  if (page_map < 0) return std::nullopt;
  const auto page_size = static_cast<Bytes>(::sysconf(_SC_PAGESIZE));
  std::vector<uint64_t> entries(8192);
  RangeSet found;
  for (const AddressRange range : among) {
    const uint64_t end = align_up(range.end, page_size) / page_size;
    for (uint64_t page = range.start / page_size; page < end;) {
      const ssize_t size = ::pread(page_map, entries.data(), std::min<uint64_t>(entries.size(), end - page) * 8,
                                   static_cast<off_t>(page * 8));
      if (size < 8) break;
      for (const uint64_t entry : std::span(entries).first(static_cast<size_t>(size) / 8)) {
        if (is_wanted(entry)) found.append({page * page_size, (page + 1) * page_size});
        ++page;
      }
    }
  }
  ::close(page_map);
  // Every process has some pages, so this kernel only pretends to list them.
  if (found.empty()) return std::nullopt;
  return found;
}

}  // namespace

std::optional<RangeSet> touched_pages(uint32_t pid, const RangeSet& among) {
  return pages_where(pid, among, [](uint64_t entry) { return (entry & (kPagePresent | kPageSwapped)) != 0; });
}

std::optional<Residency> read_residency(uint32_t pid, const std::vector<MemoryRegion>& regions) {
  RangeSet mapped;
  for (const MemoryRegion& region : regions) {
    if (!region.is_vast()) mapped.append(region.range);
  }
  // Memory that was only ever read, as by a dump, is present too. It is the kernel's one page of zeros, and is free.
  auto pages = pages_where(pid, mapped, [](uint64_t entry) {
    return (entry & kPagePresent) != 0 && (entry & (kPageOfFile | kPageExclusive)) != 0;
  });
  if (!pages) return std::nullopt;

  const std::string status = procfs::read_text(procfs::path_of(pid, "status")).value_or("");
  const auto bytes_of = [&](std::string_view key) { return procfs::number_after(status, key).value_or(0) * kKiB; };
  Residency residency{std::move(*pages), bytes_of("VmRSS:"), bytes_of("VmSwap:")};
  if (const auto cgroup = cgroup_limit(std::to_string(pid))) residency.limit = cgroup->limit;
  return residency;
}

}  // namespace heaproot
