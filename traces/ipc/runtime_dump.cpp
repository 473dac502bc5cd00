#include "traces/ipc/runtime_dump.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "traces/encoding.h"
#include "traces/ipc/request.h"

namespace heaproot::traces {
namespace {

constexpr std::string_view kDumpName = "/heap.dmp";
constexpr std::chrono::hours kDumpTimeout(1);

enum class DumpType : uint8_t { WithHeap = 2, Full = 4 };

Result<Reply> send_dump_request(uint32_t pid, const std::string& path, DumpType type, IpcCommand command) {
  // The name is a template, in which % starts a placeholder.
  std::string name;
  for (const char letter : path) name.append(letter == '%' ? 2 : 1, letter);
  HR_TRY(channel, Request(command).text(name).number(static_cast<uint32_t>(type), 4).number(0, 4).send(pid));
  return await_reply(*channel, pid, kDumpTimeout);
}

Result<Reply> ask_for_dump(uint32_t pid, const std::string& path, DumpType type) {
  const Result<Reply> reply = send_dump_request(pid, path, type, IpcCommand::CreateDumpWithReason);
  return reply && reply->is_unknown_command() ? send_dump_request(pid, path, type, IpcCommand::CreateDump) : reply;
}

std::string reason_in(const Reply& reply) {
  Cursor cursor(reply.payload, 8);
  return read_utf16(cursor);
}

tl::unexpected<Error> dump_failure(uint32_t pid, const Reply& reply, const std::string& folder) {
  std::string reason = reason_in(reply);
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
  Result<Reply> reply = ask_for_dump(pid, path, heap_dump_suffices() ? DumpType::WithHeap : DumpType::Full);
  // A single-file app has no debugger library to choose the memory for it, and says so before it stops.
  if (reply && !reply->ok && contains(reason_in(*reply), "full dump")) reply = ask_for_dump(pid, path, DumpType::Full);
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
