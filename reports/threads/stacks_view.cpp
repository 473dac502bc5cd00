#include "reports/threads/stacks_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/page.h"
#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/origin/own_places.h"
#include "reports/jumps.h"
#include "reports/native/native_view.h"

namespace heaproot {
namespace {

constexpr std::array<const char*, 3> kLockKindNames = {"monitor", "lock", "reader_writer"};
/// Of a deeper stack, text shows this many lines at each end.
constexpr size_t kLinesAtEachEnd = 20;

std::vector<uint32_t> waiters_of(const LockState& lock) {
  std::vector<uint32_t> threads(lock.waiters.size());
  std::ranges::transform(lock.waiters, threads.begin(), &LockWaiter::thread);
  return threads;
}

std::vector<std::string> frame_lines(const ThreadStates& states, const StackGroup& group) {
  std::vector<std::string> lines;
  for (auto frame = group.frames.begin(); frame != group.frames.end();) {
    const auto end = std::find_if(frame, group.frames.end(), [&](uint32_t other) { return other != *frame; });
    lines.push_back(place_text(states.places[*frame]) +
                    (end - frame > 1 ? fmt::format(", {} times", end - frame) : ""));
    frame = end;
  }
  if (lines.size() > 2 * kLinesAtEachEnd + 1) {
    lines[kLinesAtEachEnd] = fmt::format("... {} more, which --format json lists", lines.size() - 2 * kLinesAtEachEnd);
    lines.erase(lines.begin() + kLinesAtEachEnd + 1, lines.end() - kLinesAtEachEnd);
  }
  return lines;
}

/// What sets the group apart, beside its frames.
std::string remark_on(const ThreadsAnswer& answer, const StackGroup& group) {
  const auto has = [&](uint32_t thread) { return std::ranges::binary_search(group.threads, thread); };
  std::vector<std::string_view> remarks;
  if (answer.positions.crash && has(answer.positions.crash->crash.thread)) remarks.emplace_back("crashed");
  const auto is_in = [&](const Deadlock& deadlock) {
    return std::ranges::any_of(deadlock.cycle, has, &LockWait::thread);
  };
  if (std::ranges::any_of(answer.deadlocks, is_in)) remarks.emplace_back("deadlocked");
  if (!group.whole) remarks.emplace_back("some frames are missing");
  return fmt::to_string(fmt::join(remarks, ", "));
}

std::string holders_text(const ThreadsAnswer& answer, const LockState& lock) {
  if (lock.is_abandoned) return "a thread that has ended";
  if (lock.owner == 0) return lock.readers.empty() ? "nobody" : thread_ids_text(lock.readers) + " to read";
  const ThreadStack* owner = answer.states.thread(lock.owner);
  const CodePlace* place =
      owner != nullptr ? innermost_own_place(answer.states, owner->frames, answer.assemblies) : nullptr;
  return std::to_string(lock.owner) + (place != nullptr ? " in " + place_text(*place) : "");
}

}  // namespace

Json place_json(const CodePlace& place) {
  return {{"method", place.method},
          {"file", place.line != 0 ? Json(place.file) : Json()},
          {"line", place.line != 0 ? Json(place.line) : Json()},
          {"runtime_name", place.runtime_name.empty() ? Json() : Json(place.runtime_name)},
          {"assembly", place.assembly.empty() ? Json() : Json(place.assembly)}};
}

Json places_json(std::span<const CodePlace> places) {
  Json rows = Json::array();
  for (const CodePlace& place : places) rows.push_back(place_json(place));
  return rows;
}

Json stacks_json(const ThreadsAnswer& answer, size_t top) {
  Json rows = Json::array();
  for (const StackGroup& group : Page{.limit = top}.of(answer.stacks)) {
    Json frames = Json::array();
    for (const uint32_t frame : group.frames) frames.push_back(place_json(answer.states.places[frame]));
    rows.push_back({{"count", group.threads.size()},
                    {"threads", group.threads},
                    {"complete", group.whole},
                    {"frames", std::move(frames)}});
  }
  return rows;
}

Json locks_json(const ThreadStates& states, size_t top) {
  Json rows = Json::array();
  for (const LockState& lock : Page{.limit = top}.of(states.locks)) {
    rows.push_back({{"address", lock.address != 0 ? Json(format_address(lock.address)) : Json()},
                    {"kind", kLockKindNames[static_cast<size_t>(lock.kind)]},
                    {"type", lock.type.empty() ? Json() : Json(lock.type)},
                    {"owner", lock.owner != 0 ? Json(lock.owner) : Json()},
                    {"abandoned", lock.is_abandoned},
                    {"readers", lock.readers},
                    {"waiters", waiters_of(lock)}});
  }
  return rows;
}

Json deadlocks_json(const std::vector<Deadlock>& deadlocks) {
  Json rows = Json::array();
  for (const Deadlock& deadlock : deadlocks) {
    Json& threads = rows.emplace_back(Json::array());
    for (const LockWait& wait : deadlock.cycle) threads.push_back(wait.thread);
  }
  return rows;
}

std::vector<Block> stack_blocks(const ThreadsAnswer& answer, size_t top) {
  ItemList stacks{.numbered = false};
  for (const StackGroup& group : Page{.limit = top}.of(answer.stacks)) {
    stacks.items.push_back({.figures = format_count(group.threads.size(), "thread") + ":",
                            .name = thread_ids_text(group.threads),
                            .note = remark_on(answer, group),
                            .details = frame_lines(answer.states, group)});
    constexpr size_t kMostLinkedThreads = 8;
    std::ranges::transform(Page{.limit = kMostLinkedThreads}.of(group.threads),
                           std::back_inserter(stacks.items.back().jumps), thread_jump);
  }
  std::vector<Block> blocks;
  if (!stacks.items.empty()) blocks.emplace_back(std::move(stacks));
  if (answer.stacks.size() > top)
    blocks.emplace_back(Paragraph{"and " + format_count(answer.stacks.size() - top, "other stack")});
  Table locks{{{"Lock", Table::Content::Text}, {"Held by", Table::Content::Text}, {"Waiting", Table::Content::Text}}};
  for (const LockState& lock : Page{.limit = top}.of(answer.states.locks)) {
    locks.rows.push_back({fmt::format("{} {}", short_type_name(lock.type),
                                      lock.address != 0 ? format_address(lock.address) : "(unknown)"),
                          holders_text(answer, lock), thread_ids_text(waiters_of(lock))});
    if (lock.address != 0) locks.link(0, [&] { return address_jumps(lock.address); });
  }
  if (!locks.rows.empty()) blocks.emplace_back(std::move(locks));
  return blocks;
}

}  // namespace heaproot
