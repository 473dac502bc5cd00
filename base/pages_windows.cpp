#include "base/win32.h"
// windows.h must come first.
#include <psapi.h>
#include <winioctl.h>

#include "base/file.h"
#include "base/pages.h"

namespace heaproot {

void* map_memory(size_t bytes, PageUse /*use*/) {
  return ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void* map_temporary_file(size_t bytes, PageUse /*use*/) {
  const Result<File> file = File::temporary();
  if (!file) return nullptr;
  auto* const handle = reinterpret_cast<HANDLE>(file->handle_);
  // A sparse file would find the disk full only when a page is written.
  FILE_SET_SPARSE_BUFFER dense{FALSE};
  DWORD returned = 0;
  OVERLAPPED request{};
  if (!::DeviceIoControl(handle, FSCTL_SET_SPARSE, &dense, sizeof dense, nullptr, 0, &returned, &request) &&
      ::GetLastError() == ERROR_IO_PENDING)
    ::GetOverlappedResult(handle, &request, &returned, TRUE);
  const HANDLE mapping = ::CreateFileMappingW(handle, nullptr, PAGE_READWRITE, static_cast<DWORD>(Bytes{bytes} >> 32),
                                              static_cast<DWORD>(bytes), nullptr);
  if (mapping == nullptr) return nullptr;
  // The view keeps the mapping and the file.
  void* pages = ::MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, bytes);
  ::CloseHandle(mapping);
  return pages;
}

void unmap_pages(void* pages, size_t /*bytes*/, bool of_file) {
  if (of_file) {
    ::UnmapViewOfFile(pages);
  } else {
    ::VirtualFree(pages, 0, MEM_RELEASE);
  }
}

// Unlocking pages that are not locked removes them from the working set.
void release_file_pages(void* pages, size_t bytes) { ::VirtualUnlock(pages, bytes); }

ResidentMemory resident_memory() {
  PROCESS_MEMORY_COUNTERS own{sizeof own};
  ::GetProcessMemoryInfo(::GetCurrentProcess(), &own, sizeof own);
  return {own.WorkingSetSize, own.PagefileUsage};
}

}  // namespace heaproot
