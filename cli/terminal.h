// What differs when a person is watching: colour, and a progress line.
#pragma once

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heaproot {

/// Implemented once per host OS.
bool is_terminal(std::FILE* stream);
/// What stdin has, up to `size` bytes, and 0 at its end. It takes no lock that would keep the process from ending.
size_t read_from_stdin(char* bytes, size_t size);
/// The processors that this process may use.
unsigned usable_processors();

/// Sets up the process and its standard streams, and returns its arguments in UTF-8, without the program's name.
std::vector<std::string> prepare_process(int argc, char** argv);

/// From now on the first Ctrl-C or SIGTERM only makes `was_interrupted` true. A second ends the process.
void catch_interrupts();
void release_interrupts();
bool was_interrupted();

/// Only on a terminal, and never if NO_COLOR is set.
bool wants_colour(std::FILE* stream);

/// On stderr, and only once the work has lasted a while. A terminal gets a bar that is erased at the end; a log gets a
/// line for each stage.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(std::string_view stage, double share);
  /// Erases the bar so that other output can be written. The delay before progress is shown starts again.
  void pause();

 private:
  bool on_terminal_;
  bool drawn_ = false;
  std::optional<std::chrono::steady_clock::time_point> next_update_;
  std::string logged_stage_;
};

}  // namespace heaproot
