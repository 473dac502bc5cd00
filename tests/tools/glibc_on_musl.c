// Debian builds libstdc++ and libgcc only for glibc. This supplies the few symbols that they need and musl lacks, so
// that the musl build of .NET runs on Debian's musl.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

char __libc_single_threaded;
unsigned __cpu_model[4];
int __cpu_indicator_init(void) { return 0; }
unsigned arc4random(void) { return (unsigned)random(); }

// The destructors of a thread's thread-local objects, the latest first. .NET 11 learns by one that a thread has ended.
struct destructor {
  void (*destroy)(void*);
  void* object;
  struct destructor* next;
};
static pthread_key_t destructors;

static void run_destructors(void* list) {
  for (struct destructor* one = list; one != NULL; one = one->next) one->destroy(one->object);
}

__attribute__((constructor)) static void make_key(void) { pthread_key_create(&destructors, run_destructors); }

int __cxa_thread_atexit_impl(void (*destroy)(void*), void* object, void* library) {
  struct destructor* one = malloc(sizeof *one);
  *one = (struct destructor){destroy, object, pthread_getspecific(destructors)};
  return pthread_setspecific(destructors, one);
}

size_t __strftime_l(char* text, size_t size, const char* format, const struct tm* time, locale_t locale) {
  return strftime_l(text, size, format, time, locale);
}

static int find_unwind_table(struct dl_phdr_info* library, size_t size, void* query) {
  struct dl_find_object* found = query;
  int holds_address = 0;
  for (const ElfW(Phdr)* segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum; ++segment) {
    const ElfW(Addr) start = library->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_GNU_EH_FRAME) found->dlfo_eh_frame = (void*)start;
    if (segment->p_type == PT_LOAD && (ElfW(Addr))found->dlfo_map_start - start < segment->p_memsz) holds_address = 1;
  }
  return holds_address;
}

int _dl_find_object(void* address, struct dl_find_object* found) {
  *found = (struct dl_find_object){.dlfo_map_start = address};
  return dl_iterate_phdr(find_unwind_table, found) ? 0 : -1;
}
