#include "cli/metrics/metrics_output.h"

#include <fmt/core.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

namespace heaproot {

std::vector<Option> MetricsOutput::options() {
  return {{"--metrics-file", "FILE", "Keep Prometheus metrics in this file, for a textfile collector", &file_},
          {"--metrics-port", "N", "Serve them on this port at /metrics; 0 takes a free one", &port_},
          {"--metrics-address", "ADDRESS", "Listen there, such as on 0.0.0.0 (default: 127.0.0.1)", &address_}};
}

Status MetricsOutput::start(const std::string& metrics, const Context& context) {
  if (address_ && (!port_ || address_->empty()))
    return fail(ErrorCode::Usage, "--metrics-address takes an address, and needs --metrics-port");
  HR_CHECK(publish(metrics));
  if (!port_) return {};
  HR_TRY(port, parse_count("--metrics-port", *port_, 0, UINT16_MAX));
  const std::string address = address_.value_or(explore::kLoopback);
  auto bound = explore::HttpServer::bind(static_cast<uint16_t>(port), address);
  if (!bound) return fail(bound.error().code, bound.error().message, {{"--metrics-port 0 takes a free port.", ""}});
  server_ = std::move(*bound);
  server_->start([this](const explore::HttpRequest& request) { return answer(request); });
  context.tell(fmt::format("metrics at http://{}:{}/metrics", address, server_->port()));
  return {};
}

Status MetricsOutput::publish(const std::string& metrics) {
  {
    const std::lock_guard lock(mutex_);
    metrics_ = metrics;
  }
  // The collector runs as another user, and metrics hold no values.
  using std::filesystem::perms;
  return file_ ? replace_file(*file_, as_bytes(metrics), kOwnerOnly | perms::group_read | perms::others_read)
               : Status();
}

explore::HttpReply MetricsOutput::answer(const explore::HttpRequest& request) {
  // A web page could otherwise reach the loopback address under a name of its own.
  const std::string host = ascii_lowercase(request.host.substr(0, request.host.rfind(':')));
  if (!address_ && host != explore::kLoopback && host != "localhost")
    return {403, "text/plain", "Ask for 127.0.0.1 or localhost.\n"};
  if (request.path != "/metrics") return {404, "text/plain", "The metrics are at /metrics.\n"};
  if (request.method != "GET" && request.method != "HEAD") return {405, "text/plain", "Use GET.\n"};
  const std::lock_guard lock(mutex_);
  return {200, "text/plain; version=0.0.4; charset=utf-8", metrics_};
}

}  // namespace heaproot
