// Where `watch` offers its metrics: in a file, on a port, or both.
#pragma once

#include <mutex>

#include "cli/command.h"
#include "cli/explore/http.h"

namespace heaproot {

class MetricsOutput {
 public:
  std::vector<Option> options();
  /// Fails if the file cannot be written or the port is taken.
  Status start(const std::string& metrics, const Context& context);
  Status publish(const std::string& metrics);

 private:
  explore::HttpReply answer(const explore::HttpRequest& request);

  std::optional<std::string> file_;
  std::optional<std::string> port_;
  std::optional<std::string> address_;
  std::mutex mutex_;
  std::string metrics_;
  /// Last, so that it stops before what it serves is gone.
  std::unique_ptr<explore::HttpServer> server_;
};

}  // namespace heaproot
