#include <windows.h>

#include <cstdlib>
#include <new>

#include "base/bulk_array.h"

namespace heaproot {
namespace {

// Small arrays stay on the C heap, where they are cheaper.
constexpr size_t kSmallestMapping = 4 * kMiB;

}  // namespace

void* allocate_pages(size_t bytes, [[maybe_unused]] PageUse use) {
  void* pages = bytes < kSmallestMapping ? std::calloc(bytes, 1)
                                         : ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) throw std::bad_alloc();
  return pages;
}

void free_pages(void* pages, size_t bytes) {
  if (bytes < kSmallestMapping) {
    std::free(pages);
  } else {
    ::VirtualFree(pages, 0, MEM_RELEASE);
  }
}

}  // namespace heaproot
