#include "traces/ipc/runtime_dump.h"

#include <fmt/core.h>

#include <filesystem>

#include "traces/encoding.h"
#include "traces/ipc/request.h"

namespace heaproot::traces {
namespace {

constexpr std::string_view kDumpName = "/heap.dmp";
constexpr std::chrono::hours kDumpTimeout(1);

Result<Reply> ask_for_dump(uint32_t pid, const std::string& path, IpcCommand command) {
  constexpr uint32_t kWithHeap = 2;
  // The name is a template, in which % starts a placeholder.
  std::string name;
  for (const char letter : path) name.append(letter == '%' ? 2 : 1, letter);
  HR_TRY(channel, Request(command).text(name).number(kWithHeap, 4).number(0, 4).send(pid));
  return await_reply(*channel, pid, kDumpTimeout);
}

tl::unexpected<Error> dump_failure(uint32_t pid, const Reply& reply, const std::string& folder) {
  Cursor cursor(reply.payload, 8);
  std::string reason = read_utf16(cursor);
  reason = reason.empty() ? fmt::format("HRESULT {:#010x}", reply.hresult()) : reason.substr(0, reason.find('\n'));
  return fail(ErrorCode::Io, fmt::format("process {} could not dump itself: {}", pid, reason),
              {{fmt::format("It needs room for its heap in {}, and on Linux the runtime's createdump, which must be "
                            "allowed to ptrace its parent.",
                            std::filesystem::path(folder).parent_path().string()),
                ""}});
}

}  // namespace

Result<std::unique_ptr<RuntimeDump>> RuntimeDump::request(uint32_t pid) {
  HR_TRY(folder, make_exchange_folder(pid));
  auto dump = std::make_unique<RuntimeDump>(folder.own_path);
  const std::string path = folder.target_path + std::string(kDumpName);
  const auto start = std::chrono::steady_clock::now();
  Result<Reply> reply = ask_for_dump(pid, path, IpcCommand::CreateDumpWithReason);
  if (reply && reply->is_unknown_command()) reply = ask_for_dump(pid, path, IpcCommand::CreateDump);
  if (!reply) return tl::unexpected(reply.error());
  dump->pause_ = std::chrono::steady_clock::now() - start;
  std::error_code ignored;
  if (!reply->ok || !std::filesystem::is_regular_file(std::filesystem::symlink_status(dump->path(), ignored)))
    return dump_failure(pid, *reply, folder.target_path);
  return dump;
}

std::string RuntimeDump::path() const { return folder_ + std::string(kDumpName); }

RuntimeDump::~RuntimeDump() {
  // Not recursively: the folder may belong to the process's user, who can put anything there.
  std::error_code ignored;
  std::filesystem::remove(path(), ignored);
  std::filesystem::remove(folder_, ignored);
}

}  // namespace heaproot::traces
