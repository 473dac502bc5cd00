#include "traces/ipc/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/cursor.h"
#include "traces/ipc/request.h"

namespace heaproot::traces {
namespace {

constexpr std::chrono::seconds kStartTimeout(20);
/// The rundown of a large program is gathered before any of it is sent.
constexpr std::chrono::seconds kStopTimeout(120);

Request collect_request(const SessionOptions& options, IpcCommand command) {
  constexpr uint32_t kNettraceFormat = 1;
  Request request(command);
  request.number(std::clamp<Bytes>(options.buffer / kMiB, 1, UINT16_MAX), 4).number(kNettraceFormat, 4);
  if (command == IpcCommand::CollectTracingWithChoice) request.number(options.rundown ? 1 : 0, 1);
  request.number(options.providers.size(), 4);
  for (const Provider& provider : options.providers)
    request.number(provider.keywords, 8).number(provider.level, 4).text(provider.name).text(provider.arguments);
  return request;
}

}  // namespace

Result<Session> Session::start(SessionOptions options) {
  Reply refusal;
  for (const IpcCommand command : {IpcCommand::CollectTracingWithChoice, IpcCommand::CollectTracing}) {
    HR_TRY(channel, collect_request(options, command).send(options.pid));
    HR_TRY(reply, await_reply(*channel, options.pid, kStartTimeout));
    if (reply.ok) return Session(std::move(options), std::move(channel), Cursor(reply.payload).u64());
    refusal = std::move(reply);
    if (!refusal.is_unknown_command()) break;
  }
  return fail(ErrorCode::Io,
              fmt::format("process {} refused to start a trace (HRESULT {:#010x})", options.pid, refusal.hresult()),
              {{"A process allows 64 sessions at once; end those of other tools.", ""}});
}

bool Session::is_due() const {
  return (options_.duration && std::chrono::steady_clock::now() - started_ >= *options_.duration) ||
         (options_.should_stop && options_.should_stop());
}

size_t Session::read(ByteBuffer out) {
  Time silent_since = std::chrono::steady_clock::now();
  while (true) {
    if (!stop_asked_ && is_due()) {
      stop_asked_ = true;
      silent_since = std::chrono::steady_clock::now();
      stop_request_ = Request(IpcCommand::StopTracing).number(id_, 8).send(options_.pid).value_or(nullptr);
    }
    if (const std::optional<size_t> count = stream_->read(out, std::chrono::milliseconds(100))) return *count;
    if (stop_asked_ && (!stop_request_ || std::chrono::steady_clock::now() - silent_since > kStopTimeout)) return 0;
  }
}

}  // namespace heaproot::traces
