#include "dumpreader/sources/live/windows_access.h"
// windows.h must come first.
#include <fmt/core.h>
#include <psapi.h>
#include <tlhelp32.h>
#include <winternl.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/target.h"

namespace heaproot {
namespace {

/// The runtime's diagnostics pipe is public, unlike a process's modules, and a single-file app has it too.
bool has_diagnostics_pipe(uint32_t pid) {
  const std::wstring name = win32::widen(fmt::format(R"(\\.\pipe\dotnet-diagnostic-{})", pid));
  return ::WaitNamedPipeW(name.c_str(), 1) || ::GetLastError() == ERROR_SEM_TIMEOUT;
}

std::optional<std::string> runtime_library_path(uint32_t pid) {
  const win32::Handle listing = win32::own(::CreateToolhelp32Snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, pid));
  MODULEENTRY32W entry{sizeof entry};
  for (BOOL more = listing && ::Module32FirstW(listing.get(), &entry); more;
       more = ::Module32NextW(listing.get(), &entry)) {
    if (ascii_lowercase(win32::narrow(entry.szModule)) == "coreclr.dll") return win32::narrow(entry.szExePath);
  }
  return std::nullopt;
}

std::wstring command_line_of(uint32_t pid) {
  const auto process = win32::open_process(pid, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ);
  if (!process) return {};
  const auto read = [&](const void* address, void* out, size_t size) {
    return ::ReadProcessMemory(process->get(), address, out, size, nullptr) != 0;
  };
  using Query = NTSTATUS NTAPI(HANDLE, PROCESSINFOCLASS, void*, ULONG, ULONG*);
  PROCESS_BASIC_INFORMATION basics{};
  PEB block{};
  RTL_USER_PROCESS_PARAMETERS parameters{};
  if (win32::ntdll_function<Query>("NtQueryInformationProcess")(process->get(), ProcessBasicInformation, &basics,
                                                                sizeof basics, nullptr) < 0 ||
      !read(basics.PebBaseAddress, &block, sizeof block) ||
      !read(block.ProcessParameters, &parameters, sizeof parameters)) {
    return {};
  }
  std::wstring line(parameters.CommandLine.Length / 2, 0);
  return read(parameters.CommandLine.Buffer, line.data(), 2 * line.size()) ? line : std::wstring();
}

std::string without_extension(std::string_view file) { return std::string(file.substr(0, file.rfind('.'))); }

/// Only the program's name is taken from the command line, whose other words may be secrets.
std::string program_name(uint32_t pid, const std::string& executable) {
  if (ascii_lowercase(executable) == "dotnet.exe") {
    for (const std::string& word : win32::split_command_line(command_line_of(pid))) {
      if (ascii_lowercase(word).ends_with(".dll")) return without_extension(base_name(word));
    }
  }
  return without_extension(executable);
}

}  // namespace

std::vector<DotnetProcess> list_dotnet_processes() {
  std::vector<DotnetProcess> found;
  const win32::Handle listing = win32::own(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{sizeof entry};
  for (BOOL more = ::Process32FirstW(listing.get(), &entry); more; more = ::Process32NextW(listing.get(), &entry)) {
    const uint32_t pid = entry.th32ProcessID;
    const std::optional<std::string> library = pid == 0 ? std::nullopt : runtime_library_path(pid);
    if (!library && !has_diagnostics_pipe(pid)) continue;
    found.push_back({pid, printable(program_name(pid, win32::narrow(entry.szExeFile))),
                     printable(shared_runtime_version(library.value_or(""))), resident_size(pid).value_or(0)});
  }
  std::ranges::sort(found, {}, &DotnetProcess::pid);
  return found;
}

std::optional<uint64_t> process_start_time(uint32_t pid) {
  const auto process = win32::open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION);
  FILETIME start{};
  FILETIME unused{};
  if (!process || !::GetProcessTimes(process->get(), &start, &unused, &unused, &unused)) return std::nullopt;
  return uint64_t{start.dwHighDateTime} << 32 | start.dwLowDateTime;
}

std::optional<Bytes> resident_size(uint32_t pid) {
  const auto process = win32::open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION);
  PROCESS_MEMORY_COUNTERS counters{};
  if (!process || !::K32GetProcessMemoryInfo(process->get(), &counters, sizeof counters)) return std::nullopt;
  return counters.WorkingSetSize;
}

}  // namespace heaproot
