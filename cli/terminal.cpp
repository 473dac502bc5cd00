#include "cli/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace heaproot {
namespace {

using namespace std::chrono_literals;

bool understands_escapes(std::FILE* stream) {
  const char* terminal = std::getenv("TERM");
  return is_terminal(stream) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return understands_escapes(stream) && (no_colour == nullptr || *no_colour == '\0');
}

ProgressLine::ProgressLine() : on_terminal_(understands_escapes(stderr)) {}
ProgressLine::~ProgressLine() { pause(); }

void ProgressLine::pause() {
  if (drawn_) std::fputs("\r\033[K", stderr);
  drawn_ = false;
  next_update_.reset();
}

void ProgressLine::update(std::string_view stage, double share) {
  const auto now = std::chrono::steady_clock::now();
  if (!next_update_) next_update_ = now + (on_terminal_ ? 300ms : 5000ms);
  if (now < next_update_) return;
  next_update_ = now + 100ms;
  if (on_terminal_) {
    constexpr size_t kWidth = 24;
    const std::string bar(static_cast<size_t>(std::clamp(share, 0.0, 1.0) * kWidth), '#');
    std::fputs(fmt::format("\r[{:<{}}] {}\033[K", bar, kWidth, stage).c_str(), stderr);
    drawn_ = true;
  } else if (stage != logged_stage_) {
    logged_stage_ = stage;
    std::fputs(fmt::format("heaproot: {}...\n", stage).c_str(), stderr);
  }
}

}  // namespace heaproot
