#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>

#include "base/cursor.h"
#include "base/procfs.h"
#include "dumpreader/sources/elf.h"
#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/mappings.h"
#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/live/refusal.h"

namespace heaproot {
namespace {

size_t read_process(uint32_t pid, Address address, ByteBuffer out) {
  const iovec local{out.data(), out.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced here.
  const iovec remote{reinterpret_cast<void*>(address), out.size()};
  return std::max<ssize_t>(::process_vm_readv(static_cast<pid_t>(pid), &local, 1, &remote, 1, 0), 0);
}

class ProcessMemory final : public AddressSpace {
 public:
  ProcessMemory(uint32_t pid, std::vector<procfs::Mapping> mappings)
      : pid_(pid),
        mappings_(std::move(mappings)),
        page_size_(::sysconf(_SC_PAGESIZE)),
        page_map_(::open(procfs::path_of(pid, "pagemap").c_str(), O_RDONLY | O_CLOEXEC)) {
    // Reading a device's memory can have effects.
    std::erase_if(mappings_, [](const procfs::Mapping& mapping) {
      const std::string& path = mapping.file.path;
      return !mapping.readable || path.starts_with("[vvar") ||
             (path.starts_with("/dev/") && path != "/dev/zero" && !path.starts_with("/dev/shm/"));
    });
  }
  ProcessMemory(const ProcessMemory&) = delete;
  ProcessMemory& operator=(const ProcessMemory&) = delete;
  ~ProcessMemory() override {
    if (page_map_ >= 0) ::close(page_map_);
  }

  size_t read(Address address, ByteBuffer out) const override {
    size_t done = 0;
    for (auto mapping = first_ending_after(address); mapping != mappings_.end() && done < out.size();) {
      const AddressRange range = mapping->file.range;
      if (!range.contains(address + done)) break;
      const size_t wanted =
          std::min<Bytes>({out.size() - done, range.end - address - done, (kPagesAtOnce - 1) * page_size_});
      const size_t count = read_pages(*mapping, address + done, out.subspan(done, wanted));
      done += count;
      if (count < wanted) break;
      if (address + done == range.end) ++mapping;
    }
    return done;
  }

  std::vector<AddressRange> captured(AddressRange range) const override {
    std::vector<AddressRange> parts;
    for (auto mapping = first_ending_after(range.start);
         mapping != mappings_.end() && mapping->file.range.start < range.end; ++mapping) {
      add_overlap(parts, mapping->file.range, range);
    }
    return parts;
  }

 private:
  static constexpr size_t kPagesAtOnce = 513;

  std::vector<procfs::Mapping>::const_iterator first_ending_after(Address address) const {
    return std::ranges::upper_bound(mappings_, address, {},
                                    [](const procfs::Mapping& mapping) { return mapping.file.range.end; });
  }

  size_t read_pages(const procfs::Mapping& mapping, Address address, ByteBuffer out) const {
    const uint64_t first_page = address / page_size_;
    const size_t page_count = (address + out.size() - 1) / page_size_ - first_page + 1;
    std::array<uint64_t, kPagesAtOnce> states;  // NOLINT(*-member-init): the next line fills what is used.
    const auto wanted = static_cast<ssize_t>(page_count * 8);
    if (::pread(page_map_, states.data(), wanted, static_cast<off_t>(first_page * 8)) != wanted)
      return read_process(pid_, address, out);

    const auto is_touched = [&](size_t page) { return states[page] >> 62 != 0; };  // Present or swapped.
    size_t done = 0;
    for (size_t page = 0; page < page_count;) {
      const bool touched = is_touched(page);
      while (page < page_count && is_touched(page) == touched) ++page;
      const ByteBuffer part =
          out.subspan(done, std::min<Bytes>((first_page + page) * page_size_ - address, out.size()) - done);
      const size_t count = !touched && read_untouched(mapping, address + done, part)
                               ? part.size()
                               : read_process(pid_, address + done, part);
      done += count;
      if (count < part.size()) break;
    }
    return done;
  }

  bool read_untouched(const procfs::Mapping& mapping, Address address, ByteBuffer out) const {
    size_t count = 0;
    if (mapping.inode != 0 || mapping.shared) {
      const File* file = file_of(mapping);
      if (file == nullptr) return false;
      count = file->read(mapping.file.offset + (address - mapping.file.range.start), out);
    }
    std::ranges::fill(out.subspan(count), 0);
    return true;
  }

  /// The very file that is mapped, in whatever mount namespace, and not one that has replaced it. Null if out of reach.
  const File* file_of(const procfs::Mapping& mapping) const {
    const std::scoped_lock lock(mutex_);
    const auto [known, fresh] = files_.try_emplace(fmt::format("{} {}", mapping.inode, mapping.file.path));
    if (!fresh) return known->second.get();
    const AddressRange range = mapping.file.range;
    for (const std::string& path : {procfs::path_of(pid_, fmt::format("map_files/{:x}-{:x}", range.start, range.end)),
                                    procfs::path_of(pid_, "root") + mapping.file.path}) {
      struct stat status{};
      if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != mapping.inode) continue;
      if (auto file = File::open(path)) return (known->second = std::make_unique<File>(std::move(*file))).get();
    }
    return nullptr;
  }

  uint32_t pid_;
  std::vector<procfs::Mapping> mappings_;
  Bytes page_size_;
  int page_map_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, std::unique_ptr<File>> files_;
};

Address entry_point_of(uint32_t pid, unsigned word_size) {
  const std::string vector = procfs::read_text(procfs::path_of(pid, "auxv")).value_or("");
  return elf::entry_point(as_bytes(vector), word_size);
}

}  // namespace

Result<Target> open_live_process(uint32_t pid) {
  const auto process = procfs::number_after(procfs::read_text(procfs::path_of(pid, "status")).value_or(""), "Tgid:");
  if (process && *process != pid) {
    return fail(ErrorCode::NoSuchProcess,
                fmt::format("{} is a thread of process {}; give the process's id", pid, *process));
  }
  auto mappings = procfs::read_mappings(pid);
  if (!mappings || !process_start_time(pid)) return access_failure(pid);

  Target target{.format = "live", .pid = pid};
  for (const procfs::Mapping& mapping : *mappings) {
    if (mapping.inode != 0) target.mappings.push_back(mapping.file);
    if (mapping.readable) target.regions.push_back({mapping.file.range, mapping.writable, mapping.executable});
  }
  if (target.mappings.empty()) return fail(ErrorCode::NoClr, fmt::format("process {} is a kernel thread", pid));
  // Listing the mappings needs less permission than reading them does.
  const auto readable =
      std::ranges::find_if(*mappings, [](const procfs::Mapping& mapping) { return mapping.file.path == "[stack]"; });
  std::array<uint8_t, 1> probe{};
  if (readable != mappings->end() && read_process(pid, readable->file.range.end - 1, probe) == 0)
    return access_failure(pid);

  std::array<uint8_t, elf::kLargestHeader> start{};
  if (const auto program = File::open(procfs::path_of(pid, "exe"))) program->read(0, start);
  const elf::Header header = elf::parse_header(start).value_or(elf::Header());
  const elf::Machine* machine = elf::machine_of(header);
  target.arch = machine != nullptr ? machine->arch : Arch::Other;
  target.pointer_size = header.word_size;
  target.find_modules(entry_point_of(pid, header.word_size));
  target.memory = std::make_unique<ProcessMemory>(pid, std::move(*mappings));
  return target;
}

}  // namespace heaproot
