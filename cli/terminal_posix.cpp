#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <thread>

#include "cli/terminal.h"

namespace heaproot {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

std::vector<std::string> prepare_process(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);        // So that `ulimit -f` fails a write instead of killing the process.
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names in the locale's encoding.
  return {argv + 1, argv + argc};
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

void release_interrupts() {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
}

bool was_interrupted() { return interrupted != 0; }

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) == 1; }

size_t read_from_stdin(char* bytes, size_t size) {
  // Interrupts restart the call.
  return std::max<ssize_t>(::read(STDIN_FILENO, bytes, size), 0);
}

unsigned usable_processors() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace heaproot
