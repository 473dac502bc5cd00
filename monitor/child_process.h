// A program that heaproot starts. It and all that it starts in turn end with this object, or with heaproot, however
// that ends. Its output goes to stderr, because stdout is for results. Implemented once per host OS.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace heaproot {

struct ChildOptions {
  /// The program, looked up in PATH, and its arguments.
  std::vector<std::string> arguments;
  /// If not empty, a line for the host's shell to run instead.
  std::string shell_command;
  /// Added to this process's.
  std::map<std::string, std::string> environment;
  /// Whether reading stdin waits for ever rather than finds its end, on which many services quit.
  bool hold_input_open = false;
};

class ChildProcess {
 public:
  /// Call it while this process has one thread.
  static Result<std::unique_ptr<ChildProcess>> start(const ChildOptions& options);

  ChildProcess() = default;
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Asks what still runs to end, and kills it after a few seconds.
  virtual ~ChildProcess() = default;

  /// Nothing while it runs. 128 + N if signal N ended it. Does not wait.
  virtual std::optional<int> exit_status() = 0;
  /// The ids of the program and of its descendants, as far as they still run.
  virtual std::vector<uint32_t> family() const = 0;
};

}  // namespace heaproot
