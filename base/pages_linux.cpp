#include <fcntl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/pages.h"
#include "base/procfs.h"

namespace heaproot {
namespace {

void* advised(void* pages, size_t bytes, PageUse use) {
  if (pages == MAP_FAILED) return nullptr;
  ::madvise(pages, bytes, use == PageUse::Sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  return pages;
}

}  // namespace

void* map_memory(size_t bytes, PageUse use) {
  return advised(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                 bytes, use);
}

void* map_temporary_file(size_t bytes, PageUse use) {
  const Result<File> file = File::temporary();
  // Without its room, a full disk would end the process with a signal.
  if (!file || ::posix_fallocate(static_cast<int>(file->handle_), 0, static_cast<off_t>(bytes)) != 0) return nullptr;
  return advised(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(file->handle_), 0), bytes,
                 use);
}

void unmap_pages(void* pages, size_t bytes, bool /*of_file*/) { ::munmap(pages, bytes); }

void release_file_pages(void* pages, size_t bytes) { ::madvise(pages, bytes, MADV_DONTNEED); }

ResidentMemory resident_memory() {
  const std::string status = procfs::read_text("/proc/self/status").value_or("");
  return {procfs::number_after(status, "VmRSS:").value_or(0) * kKiB,
          procfs::number_after(status, "RssAnon:").value_or(0) * kKiB};
}

}  // namespace heaproot
