#include "analysis/native/crash_codes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace heaproot {
namespace {

struct KnownCrashCode {
  Os os;
  uint32_t code;
  const char* name;
  const char* meaning;
};

constexpr auto kCrashCodes = std::to_array<KnownCrashCode>({
    {Os::Linux, 4, "SIGILL", "an illegal instruction"},
    {Os::Linux, 5, "SIGTRAP", "a breakpoint with no debugger"},
    {Os::Linux, 6, "SIGABRT", "an abort, as after an unhandled exception, a stack overflow or a failed check"},
    {Os::Linux, 7, "SIGBUS", "an access to memory with nothing behind it, such as a mapped file that shrank"},
    {Os::Linux, 8, "SIGFPE", "an arithmetic fault, such as an integer division by zero"},
    {Os::Linux, 11, "SIGSEGV", "an invalid memory access"},
    {Os::Linux, 24, "SIGXCPU", "the end of the allowed processor time"},
    {Os::Linux, 25, "SIGXFSZ", "a file larger than allowed"},
    {Os::Linux, 31, "SIGSYS", "a forbidden system call"},
    {Os::Windows, 0x40000015, "STATUS_FATAL_APP_EXIT", "an abort"},
    {Os::Windows, 0x80000002, "EXCEPTION_DATATYPE_MISALIGNMENT", "a misaligned memory access"},
    {Os::Windows, 0x80000003, "EXCEPTION_BREAKPOINT", "a breakpoint"},
    {Os::Windows, 0x80131506, "COR_E_EXECUTIONENGINE", "a fatal error inside the runtime"},
    {Os::Windows, 0x80131623, "COR_E_FAILFAST", "a call of Environment.FailFast"},
    {Os::Windows, 0xC0000005, "EXCEPTION_ACCESS_VIOLATION", "an invalid memory access"},
    {Os::Windows, 0xC0000006, "EXCEPTION_IN_PAGE_ERROR", "a page that could not be read from its file"},
    {Os::Windows, 0xC0000008, "EXCEPTION_INVALID_HANDLE", "the use of a closed or invalid handle"},
    {Os::Windows, 0xC000000D, "STATUS_INVALID_PARAMETER", "an invalid argument to the system or the C runtime"},
    {Os::Windows, 0xC0000017, "STATUS_NO_MEMORY", "a lack of memory"},
    {Os::Windows, 0xC000001D, "EXCEPTION_ILLEGAL_INSTRUCTION", "an illegal instruction"},
    {Os::Windows, 0xC0000094, "EXCEPTION_INT_DIVIDE_BY_ZERO", "an integer division by zero"},
    {Os::Windows, 0xC0000095, "EXCEPTION_INT_OVERFLOW", "an integer overflow"},
    {Os::Windows, 0xC0000096, "EXCEPTION_PRIV_INSTRUCTION", "a privileged instruction"},
    {Os::Windows, 0xC00000FD, "EXCEPTION_STACK_OVERFLOW", "a stack overflow"},
    {Os::Windows, 0xC0000374, "STATUS_HEAP_CORRUPTION", "damage to a native heap"},
    {Os::Windows, 0xC0000409, "STATUS_STACK_BUFFER_OVERRUN", "a fast fail, as after an abort or a failed check"},
    {Os::Windows, 0xC0000602, "STATUS_FAIL_FAST_EXCEPTION", "a fast fail"},
    {Os::Windows, 0xE0434352, "EXCEPTION_COMPLUS", "a managed exception"},
    {Os::Windows, 0xE06D7363, "EH_EXCEPTION_NUMBER", "a C++ exception"},
});

}  // namespace

CrashCode describe_crash_code(Os os, uint32_t code) {
  const auto found = std::ranges::find_if(
      kCrashCodes, [&](const KnownCrashCode& known) { return known.os == os && known.code == code; });
  if (found != kCrashCodes.end()) return {found->name, found->meaning};
  return {os == Os::Linux ? fmt::format("signal {}", code) : fmt::format("exception 0x{:08X}", code)};
}

}  // namespace heaproot
