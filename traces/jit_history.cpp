#include "traces/jit_history.h"

#include "base/cursor.h"
#include "traces/schema_notation.h"

namespace heaproot::traces {

std::string_view Compilation::tier() const {
  constexpr uint32_t kTierShift = 7;
  constexpr uint32_t kTierMask = 7;
  return runtime_labels("Tier")[method.flags >> kTierShift & kTierMask];
}

bool JitHistory::wants(const EventType& type) {
  return type.meaning == Meaning::JitStart || type.meaning == Meaning::MethodLoad;
}

void JitHistory::add(const Event& event) {
  constexpr size_t kIlSizeOffset = 20;
  const std::pair key(event.thread, Cursor(event.payload).u64());
  if (event.type->meaning == Meaning::JitStart) {
    running_[key] = {
        .start = event.time, .thread = event.thread, .il_bytes = Cursor(event.payload, kIlSizeOffset).u32()};
    return;
  }
  auto entry = running_.extract(key);
  std::optional<MethodCode> method = read_method(event);
  if (!entry || !method) return;
  entry.mapped().duration = event.time - entry.mapped().start;
  entry.mapped().method = std::move(*method);
  finished_.push_back(std::move(entry.mapped()));
}

}  // namespace heaproot::traces
