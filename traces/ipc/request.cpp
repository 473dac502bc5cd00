#include "traces/ipc/request.h"

#include <fmt/core.h>

#include "base/cursor.h"
#include "base/text.h"

namespace heaproot::traces {
namespace {

constexpr std::string_view kIpcMagic{"DOTNET_IPC_V1\0", 14};
constexpr size_t kIpcHeaderSize = 20;

void append_number(std::vector<uint8_t>& out, uint64_t value, size_t size) {
  for (size_t index = 0; index < size; ++index) out.push_back(static_cast<uint8_t>(value >> (8 * index)));
}

tl::unexpected<Error> closed_by(uint32_t pid) {
  return fail(ErrorCode::Io,
              fmt::format("process {} closed its diagnostics channel without an answer; it may have ended", pid));
}

Status read_whole(Channel& channel, ByteBuffer out, uint32_t pid, std::chrono::seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!out.empty()) {
    const std::optional<size_t> count = channel.read(out, std::chrono::milliseconds(100));
    if (count == 0U) return closed_by(pid);
    out = out.subspan(count.value_or(0));
    if (!count && std::chrono::steady_clock::now() > deadline) {
      return fail(ErrorCode::Io, fmt::format("process {} did not answer within {} s", pid, timeout.count()),
                  {{"It may be stopped, held by a debugger, or busy with another tool's request.", ""}});
    }
  }
  return {};
}

}  // namespace

uint32_t Reply::hresult() const { return Cursor(payload).u32(); }

bool Reply::is_unknown_command() const {
  constexpr uint32_t kUnknownCommand = 0x80131385;
  return !ok && hresult() == kUnknownCommand;
}

Request& Request::number(uint64_t value, size_t size) {
  append_number(payload_, value, size);
  return *this;
}

Request& Request::text(std::string_view value) {
  if (value.empty()) return number(0, 4);
  const std::u16string units = utf8_to_utf16(value);
  number(units.size() + 1, 4);
  for (const char16_t unit : units) number(unit, 2);
  return number(0, 2);
}

Result<std::unique_ptr<Channel>> Request::send(uint32_t pid) const {
  const size_t size = kIpcHeaderSize + payload_.size();
  if (size > UINT16_MAX) return fail(ErrorCode::Usage, "the request exceeds the runtime's 64 KB; name fewer providers");
  std::vector<uint8_t> message(kIpcMagic.begin(), kIpcMagic.end());
  append_number(message, size, 2);
  append_number(message, static_cast<uint16_t>(command_), 4);
  message.insert(message.end(), payload_.begin(), payload_.end());
  HR_TRY(channel, open_channel(pid));
  if (!channel->write(message)) return closed_by(pid);
  return std::move(channel);
}

Result<Reply> await_reply(Channel& channel, uint32_t pid, std::chrono::seconds timeout) {
  constexpr uint16_t kOk = 0x00FF;
  std::array<uint8_t, kIpcHeaderSize> header{};
  HR_CHECK(read_whole(channel, header, pid, timeout));
  Cursor cursor(header, kIpcMagic.size());
  const uint16_t size = cursor.u16();
  if (!as_text(header).starts_with(kIpcMagic) || size < kIpcHeaderSize)
    return fail(ErrorCode::Corrupt, fmt::format("process {} does not speak the diagnostics protocol", pid));
  Reply reply{cursor.u16() == kOk, std::vector<uint8_t>(size - kIpcHeaderSize)};
  HR_CHECK(read_whole(channel, reply.payload, pid, timeout));
  return reply;
}

}  // namespace heaproot::traces
