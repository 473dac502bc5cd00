#include "cli/explore/http.h"

#include <fmt/core.h>
#include <httplib.h>

#include <thread>

namespace heaproot::explore {

struct HttpServer::State {
  httplib::Server server;
  int port = 0;
  std::thread listener;
};

std::string url_with(const std::string& path, const UrlArguments& arguments) {
  return httplib::append_query_params(path, arguments);
}

HttpServer::HttpServer() : state_(std::make_unique<State>()) {}

HttpServer::~HttpServer() {
  if (!state_->listener.joinable()) return;
  state_->server.stop();
  state_->listener.join();
}

Result<std::unique_ptr<HttpServer>> HttpServer::bind(uint16_t port, const std::string& address) {
  std::unique_ptr<HttpServer> made(new HttpServer());
  httplib::Server& server = made->state_->server;
  // The library's default would let another program listen on the same port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
#ifdef _WIN32
    setsockopt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&yes), sizeof yes);
#else
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
#endif
  });
  server.set_tcp_nodelay(true);
  // An idle connection keeps one of the library's few threads, and the bytes of an unread body would pass for a
  // request.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  made->state_->port = port == 0 ? server.bind_to_any_port(address) : server.bind_to_port(address, port) ? port : -1;
  if (made->state_->port >= 0) return made;
  return fail(ErrorCode::Io, fmt::format("cannot listen on {}:{}; another program may have that port", address, port),
              {{"Leave out --port, and a free one is taken.", ""}});
}

uint16_t HttpServer::port() const { return static_cast<uint16_t>(state_->port); }

void HttpServer::start(std::function<HttpReply(const HttpRequest&)> answer) {
  httplib::Server& server = state_->server;
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Cross-Origin-Resource-Policy", "same-origin"}});
  server.set_pre_routing_handler(
      [answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
        const HttpReply reply = answer({request.method, request.path, request.params, request.get_header_value("Host"),
                                        request.get_header_value("Origin")});
        response.status = reply.status;
        // The library would compress a plain body, which with Brotli takes longer than making the page.
        if (!reply.body.empty()) {
          response.set_content_provider(reply.body.size(), reply.content_type,
                                        [body = reply.body](size_t offset, size_t length, httplib::DataSink& sink) {
                                          const std::string_view part =
                                              std::string_view(body).substr(std::min(offset, body.size()), length);
                                          return !part.empty() && sink.write(part.data(), part.size());
                                        });
        }
        return httplib::Server::HandlerResponse::Handled;
      });
  state_->listener = std::thread([&server] { server.listen_after_bind(); });
  // Before that, it could not be stopped.
  while (!server.is_running()) std::this_thread::yield();
}

}  // namespace heaproot::explore
