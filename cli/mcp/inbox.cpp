#include "cli/mcp/inbox.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "cli/terminal.h"

namespace heaproot::mcp {
namespace {

constexpr size_t kLongestMessage = 4 * kMiB;
constexpr int kDeepestMessage = 32;
constexpr size_t kMostWaiting = 256;

/// Copying and printing JSON recurse, so depth is limited here.
Json parse_message(const std::string& line) {
  bool too_deep = false;
  const auto keep = [&](int depth, Json::parse_event_t, const Json&) {
    too_deep = too_deep || depth > kDeepestMessage;
    return !too_deep;
  };
  Json message = Json::parse(line, keep, false);
  return too_deep || line.size() > kLongestMessage ? Json(Json::value_t::discarded) : message;
}

}  // namespace

struct Inbox::State {
  void read_all() {
    std::string line;
    std::array<char, 4096> bytes{};
    while (const size_t count = read_from_stdin(bytes.data(), bytes.size())) {
      for (const char letter : std::span(bytes).first(count)) {
        // A line that is too long is cut, and then fails to parse.
        if (letter == '\n') {
          add(std::exchange(line, {}));
        } else if (line.size() <= kLongestMessage) {
          line += letter;
        }
      }
    }
    add(line);
    const std::lock_guard lock(mutex);
    has_ended = true;
    changed.notify_all();
  }

  void add(const std::string& line) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) return;
    Json message = parse_message(line);
    std::unique_lock lock(mutex);
    if (member_of(message, "method") == "notifications/cancelled") {
      const Json id = member_of(member_of(message, "params"), "requestId");
      if (id.is_null()) return;
      std::erase_if(waiting, [&](const Json& request) { return member_of(request, "id") == id; });
      if (id == current_id) is_cancelled = true;
      return;
    }
    changed.wait(lock, [&] { return waiting.size() < kMostWaiting; });
    waiting.push_back(std::move(message));
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Json> waiting;
  bool has_ended = false;
  Json current_id;
  std::atomic<bool> is_cancelled = false;
};

Inbox::Inbox() : state_(std::make_shared<State>()) {
  std::thread([state = state_] { state->read_all(); }).detach();
}

std::optional<Json> Inbox::next() {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  state.changed.wait(lock, [&] { return state.has_ended || !state.waiting.empty(); });
  if (state.waiting.empty()) return std::nullopt;
  Json message = std::move(state.waiting.front());
  state.waiting.pop_front();
  state.current_id = member_of(message, "id");
  state.is_cancelled = false;
  state.changed.notify_all();
  return message;
}

bool Inbox::is_cancelled() const { return state_->is_cancelled; }

}  // namespace heaproot::mcp
