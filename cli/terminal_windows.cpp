#include "base/win32.h"
// windows.h must come first.
#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>

#include "cli/terminal.h"

namespace heaproot {
namespace {

std::atomic<bool> catching = false;
std::atomic<bool> interrupted = false;

BOOL WINAPI note_interrupt(DWORD event) {
  return catching && (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) && !interrupted.exchange(true);
}

}  // namespace

std::vector<std::string> prepare_process(int /*argc*/, char** /*argv*/) {
  // Output is UTF-8 with bare line feeds, as on Linux. The shell shares the console, so its code page is restored.
  for (std::FILE* stream : {stdin, stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
  static const UINT kCodePage = ::GetConsoleOutputCP();
  if (kCodePage != 0 && ::SetConsoleOutputCP(CP_UTF8)) std::atexit([] { ::SetConsoleOutputCP(kCodePage); });
  // `argv` has lost the letters that the system's code page lacks.
  std::vector<std::string> arguments = win32::split_command_line(::GetCommandLineW());
  if (!arguments.empty()) arguments.erase(arguments.begin());
  return arguments;
}

void catch_interrupts() {
  [[maybe_unused]] static const BOOL kInstalled = ::SetConsoleCtrlHandler(note_interrupt, TRUE);
  catching = true;
}

void release_interrupts() { catching = false; }

bool was_interrupted() { return interrupted; }

bool is_terminal(std::FILE* stream) {
  const auto console = reinterpret_cast<HANDLE>(::_get_osfhandle(::_fileno(stream)));
  DWORD mode = 0;
  return ::GetConsoleMode(console, &mode) && ::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

size_t read_from_stdin(char* bytes, size_t size) {
  DWORD count = 0;
  ::ReadFile(::GetStdHandle(STD_INPUT_HANDLE), bytes, static_cast<DWORD>(size), &count, nullptr);
  return count;
}

unsigned usable_processors() {
  DWORD_PTR own = 0;
  DWORD_PTR system = 0;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &own, &system);
  // There is no mask for a process that spans processor groups.
  return own != 0 ? std::popcount(own) : std::max<unsigned>(::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

}  // namespace heaproot
