#include <sys/mman.h>

#include <cstdlib>
#include <new>

#include "base/bulk_array.h"

namespace heaproot {
namespace {

// Small arrays stay on the C heap, where they are cheaper and the sanitizers check their bounds.
constexpr size_t kSmallestMapping = 4 * kMiB;

}  // namespace

void* allocate_pages(size_t bytes, [[maybe_unused]] PageUse use) {
  if (bytes < kSmallestMapping) {
    void* block = std::calloc(bytes, 1);
    if (block == nullptr) throw std::bad_alloc();
    return block;
  }
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  ::madvise(pages, bytes, use == PageUse::Sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
#endif
  return pages;
}

void free_pages(void* pages, size_t bytes) {
  if (bytes < kSmallestMapping) {
    std::free(pages);
  } else {
    ::munmap(pages, bytes);
  }
}

}  // namespace heaproot
