#include "traces/event.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace heaproot::traces {

void EventType::set_name(std::string_view task, uint8_t opcode_number) {
  constexpr std::array<std::string_view, 10> kOpcodes = {"",          "Start", "Stop",   "DCStart", "DCStop",
                                                         "Extension", "Reply", "Resume", "Suspend", "Send"};
  constexpr uint8_t kReceive = 240;
  for (const uint8_t number : {uint8_t{1}, uint8_t{2}}) {
    if ((opcode_number == 0 || opcode_number == number) && task.ends_with(kOpcodes[number])) {
      task.remove_suffix(kOpcodes[number].size());
      opcode_number = number;
    }
  }
  if (opcode_number == 1) opcode = Opcode::Start;
  if (opcode_number == 2) opcode = Opcode::Stop;
  name = task.empty() && opcode_number == 0 ? fmt::format("EventID({})", id) : std::string(task);
  if (opcode_number == 0) return;
  if (!name.empty()) name += '/';
  if (opcode_number < kOpcodes.size()) {
    name += kOpcodes[opcode_number];
  } else if (task.empty() || built_in) {
    name += fmt::format("Opcode({})", opcode_number);
  } else {
    name += opcode_number == kReceive ? "Receive" : std::to_string(opcode_number);
  }
}

Nanoseconds Clock::time_of(uint64_t ticks) const {
  constexpr double kFarthest = 1e18;
  const double time = static_cast<double>(static_cast<int64_t>(ticks - start)) * nanoseconds_per_tick;
  return static_cast<Nanoseconds>(std::clamp(time, -kFarthest, kFarthest));
}

Warnings TraceFacts::warnings() const {
  Warnings found;
  if (cut_off) {
    found.push_back(
        {"truncated", fmt::format("the trace is cut off after {:.1f} s; the names of methods come at its end, and may "
                                  "be missing",
                                  to_ms(duration) / 1000)});
  }
  if (lost_events > 0 || lost_buffers > 0) {
    found.push_back(
        {"lost_events",
         fmt::format("the recording lost {}{}, so counts and totals are too low", format_count(lost_events, "event"),
                     lost_buffers > 0 ? " and " + format_count(lost_buffers, "buffer") : ""),
         true,
         {{"Record fewer providers, or use a larger buffer (trace collect --buffer-size).", ""}}});
  }
  if (damaged_blocks > 0) {
    found.push_back(
        {"damaged_trace", fmt::format("skipped {} of events", format_count(damaged_blocks, "damaged block"))});
  }
  return found;
}

}  // namespace heaproot::traces
