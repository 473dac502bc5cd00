// Imitates Yama's ptrace_scope 1 for a program that reads its own ancestor, which it may only after that has called
// prctl(PR_SET_PTRACER). Preloaded into both. They share the file $YAMA_LEAVE.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kSetPtracer = 0x59616d61, kAttach = 16, kSeize = 0x4206 };

// .NET looks a function up in the library that it names, where no preloaded one comes first.
void* dlopen(const char* name, int flags) {
  void* (*real)(const char*, int) = dlsym(RTLD_NEXT, "dlopen");
  return real(name != NULL && strcmp(name, "libc.so.6") == 0 ? getenv("LD_PRELOAD") : name, flags);
}

int prctl(int option, long second, long third, long fourth, long fifth) {
  if (option != kSetPtracer) return (int)syscall(SYS_prctl, option, second, third, fourth, fifth);
  return second == getpid() ? close(creat(getenv("YAMA_LEAVE"), 0600)) : 0;
}

long ptrace(int request, int thread, void* address, void* data) {
  if ((request == kAttach || request == kSeize) && access(getenv("YAMA_LEAVE"), F_OK) != 0) {
    errno = EPERM;
    return -1;
  }
  return syscall(SYS_ptrace, request, thread, address, data);
}
