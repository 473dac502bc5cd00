// The program is born into a job, which its descendants cannot leave and which Windows ends when heaproot's handle to
// it closes.
#include "base/win32.h"
// windows.h must come first.
#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "base/shell.h"
#include "base/text.h"
#include "monitor/child_process.h"

namespace heaproot {
namespace {

constexpr auto kGrace = std::chrono::seconds(3);

std::wstring child_command_line(const ChildOptions& options) {
  if (!options.shell_command.empty()) {
    std::array<wchar_t, MAX_PATH> system{};
    ::GetSystemDirectoryW(system.data(), MAX_PATH);
    return L'"' + std::wstring(system.data()) + L"\\cmd.exe\" /d /s /c \"" + win32::widen(options.shell_command) + L'"';
  }
  std::string line;
  for (const std::string& argument : options.arguments) line += (line.empty() ? "" : " ") + shell_word(argument);
  return win32::widen(line);
}

std::wstring environment_block(const std::map<std::string, std::string>& added) {
  std::map<std::string, std::wstring> entries;  // Names ignore case.
  wchar_t* own = ::GetEnvironmentStringsW();
  for (std::wstring_view entry = own; !entry.empty(); entry = entry.data() + entry.size() + 1)
    entries[ascii_lowercase(win32::narrow(entry.substr(0, entry.find(L'=', 1))))] = entry;
  ::FreeEnvironmentStringsW(own);
  for (const auto& [name, value] : added) entries[ascii_lowercase(name)] = win32::widen(name + "=" + value);
  std::wstring block;
  for (const auto& [name, entry] : entries) block += entry + L'\0';
  return block;
}

win32::Handle inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), handle, ::GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return win32::own(copy);
}

class JobProcess final : public ChildProcess {
 public:
  JobProcess() = default;
  JobProcess(const JobProcess&) = delete;
  JobProcess& operator=(const JobProcess&) = delete;
  ~JobProcess() override {
    if (!process_) return;
    input_.reset();
    // Once a group's first process has gone, the event would reach everything on the console.
    if (!exit_status() && ::GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, ::GetProcessId(process_.get()))) await_end();
    ::TerminateJobObject(job_.get(), 1);
    await_end();
  }

  Status start(const ChildOptions& options) {
    const std::string action =
        "start " + (options.shell_command.empty() ? options.arguments.front() : options.shell_command);
    job_ = win32::own(::CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    if (!job_ || !::SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) ||
        !::CreatePipe(&reading, &writing, nullptr, 0)) {
      return win32::last_failure(action);
    }
    input_ = win32::own(writing);
    if (!options.hold_input_open) input_.reset();
    const win32::Handle input = inheritable(win32::own(reading).get());
    const win32::Handle output = inheritable(::GetStdHandle(STD_ERROR_HANDLE));

    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = input.get();
    startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = output.get();
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
    std::vector<uint8_t> storage(size);
    startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
    ::InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size);
    const auto set = [&](DWORD_PTR attribute, HANDLE* handles, size_t count) {
      return ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, attribute, handles, count * sizeof(HANDLE),
                                         nullptr, nullptr);
    };
    constexpr DWORD_PTR kJobList = 0x2000D;  // PROC_THREAD_ATTRIBUTE_JOB_LIST
    HANDLE job = job_.get();
    std::array inherited = {input.get(), output.get()};
    std::wstring line = child_command_line(options);
    std::wstring environment = environment_block(options.environment);
    PROCESS_INFORMATION started{};
    const bool done =
        set(kJobList, &job, 1) && set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(), output ? 2 : 1) &&
        ::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE,
                         EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP,
                         environment.data(), nullptr, &startup.StartupInfo, &started);
    const Status status = done ? Status() : win32::last_failure(action);
    ::DeleteProcThreadAttributeList(startup.lpAttributeList);
    process_ = win32::own(started.hProcess);
    win32::own(started.hThread).reset();
    return status;
  }

  std::optional<int> exit_status() override {
    DWORD status = 0;
    if (::WaitForSingleObject(process_.get(), 0) != WAIT_OBJECT_0) return std::nullopt;
    ::GetExitCodeProcess(process_.get(), &status);
    return static_cast<int>(status);
  }

  std::vector<uint32_t> family() const override {
    constexpr size_t kMostProcesses = 4096;
    std::vector<ULONG_PTR> storage(kMostProcesses + 2);
    auto* list = reinterpret_cast<JOBOBJECT_BASIC_PROCESS_ID_LIST*>(storage.data());
    ::QueryInformationJobObject(job_.get(), JobObjectBasicProcessIdList, list,
                                static_cast<DWORD>(storage.size() * sizeof(ULONG_PTR)), nullptr);
    std::vector<uint32_t> ids;
    const ULONG_PTR* first = list->ProcessIdList;
    for (const ULONG_PTR id : std::span(first, list->NumberOfProcessIdsInList))
      ids.push_back(static_cast<uint32_t>(id));
    return ids;
  }

 private:
  void await_end() const {
    const auto end = std::chrono::steady_clock::now() + kGrace;
    while (!family().empty() && std::chrono::steady_clock::now() < end)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  win32::Handle job_;
  win32::Handle process_;
  win32::Handle input_;
};

}  // namespace

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(const ChildOptions& options) {
  auto child = std::make_unique<JobProcess>();
  HR_CHECK(child->start(options));
  return child;
}

}  // namespace heaproot
