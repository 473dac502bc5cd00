// A web server that is on loopback unless told otherwise. The only file that knows the HTTP library is http.cpp.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/result.h"

namespace heaproot::explore {

inline constexpr const char* kLoopback = "127.0.0.1";

/// Decoded, and sorted by name.
using UrlArguments = std::multimap<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string path;
  UrlArguments arguments;
  /// The headers of these names. Empty if absent.
  std::string host;
  std::string origin;
};

struct HttpReply {
  int status = 200;
  std::string content_type;
  std::string body;
};

/// "/?a=1&b=x%20y".
std::string url_with(const std::string& path, const UrlArguments& arguments);

class HttpServer {
 public:
  /// `port` is 0 for a free one. Nothing is answered before `start`.
  static Result<std::unique_ptr<HttpServer>> bind(uint16_t port, const std::string& address = kLoopback);

  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Waits for the requests that are being answered.
  ~HttpServer();

  uint16_t port() const;
  /// `answer` is called from several threads. No request's body is read, and its line may have 8 KB.
  void start(std::function<HttpReply(const HttpRequest&)> answer);

 private:
  struct State;

  HttpServer();

  std::unique_ptr<State> state_;
};

}  // namespace heaproot::explore
