#include "dumpreader/sources/live/windows_access.h"
// windows.h must come first.
#include <psapi.h>

#include <algorithm>

#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/windows_regions.h"

namespace heaproot {
namespace {

class ProcessMemory final : public AddressSpace {
 public:
  ProcessMemory(win32::Handle process, std::vector<AddressRange> readable)
      : process_(std::move(process)), readable_(std::move(readable)) {}

  size_t read(Address address, ByteBuffer out) const override {
    const auto range = first_ending_after(address);
    if (range == readable_.end() || !range->contains(address)) return 0;
    out = out.first(std::min<Bytes>(out.size(), range->end - address));
    if (read_all(address, out)) return out.size();
    // Some of it has been released since, and Windows does not say how far it got.
    size_t done = 0;
    while (done < out.size()) {
      const size_t size = std::min<Bytes>(out.size() - done, kPageSize - (address + done) % kPageSize);
      if (!read_all(address + done, out.subspan(done, size))) break;
      done += size;
    }
    return done;
  }

  std::vector<AddressRange> captured(AddressRange range) const override {
    std::vector<AddressRange> parts;
    for (auto part = first_ending_after(range.start); part != readable_.end() && part->start < range.end; ++part)
      add_overlap(parts, *part, range);
    return parts;
  }

 private:
  static constexpr Bytes kPageSize = 4096;

  std::vector<AddressRange>::const_iterator first_ending_after(Address address) const {
    return std::ranges::upper_bound(readable_, address, {}, &AddressRange::end);
  }

  bool read_all(Address address, ByteBuffer out) const {
    return ::ReadProcessMemory(process_.get(), reinterpret_cast<void*>(address), out.data(), out.size(), nullptr) != 0;
  }

  win32::Handle process_;
  std::vector<AddressRange> readable_;
};

/// Reading a guard page or a device's memory can have effects.
bool is_readable(const MEMORY_BASIC_INFORMATION& region) {
  constexpr DWORD kLeftAlone = PAGE_NOACCESS | PAGE_GUARD | PAGE_NOCACHE | PAGE_WRITECOMBINE;
  return region.State == MEM_COMMIT && (region.Protect & kLeftAlone) == 0;
}

/// As the kernel names it, from the volume's device on.
std::string mapped_file(HANDLE process, void* address) {
  std::wstring path(4096, 0);
  path.resize(::K32GetMappedFileNameW(process, address, path.data(), static_cast<DWORD>(path.size())));
  return win32::narrow(path);
}

}  // namespace

Result<Target> open_live_process(uint32_t pid) {
  HR_TRY(process, win32::open_process(pid, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ));
  const bool is_32_bit = win32::is_wow64(process.get());
  Target target{.format = "live",
                .os = Os::Windows,
                .arch = is_32_bit ? Arch::X86 : Arch::X64,
                .pointer_size = is_32_bit ? 4U : 8U,
                .pid = pid,
                .executable = win32::image_path(process.get())};

  // Modules come from the memory map too: the loader's list may be half changed, and costs many reads.
  std::vector<AddressRange> readable;
  MEMORY_BASIC_INFORMATION region{};
  for (Address start = 0; ::VirtualQueryEx(process.get(), reinterpret_cast<void*>(start), &region, sizeof region) != 0;
       start += region.RegionSize) {
    const AddressRange range{start, start + region.RegionSize};
    if (is_readable(region)) add_overlap(readable, range, range);
    if (const auto committed = windows_region(range, region.State, region.Protect, region.Type))
      target.regions.push_back(*committed);
    if (region.State == MEM_FREE || region.Type != MEM_IMAGE) continue;
    if (region.AllocationBase == region.BaseAddress) {
      target.modules.push_back({mapped_file(process.get(), region.BaseAddress), range});
    } else if (!target.modules.empty()) {
      target.modules.back().range.end = range.end;
    }
  }
  target.regions_are_committed = true;
  target.memory = std::make_unique<ProcessMemory>(std::move(process), std::move(readable));
  return target;
}

}  // namespace heaproot
