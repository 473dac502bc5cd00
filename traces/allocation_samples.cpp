#include "traces/allocation_samples.h"

#include "base/cursor.h"
#include "traces/runtime_payloads.h"

namespace heaproot::traces {

bool AllocationSamples::wants(const EventType& type) {
  return type.meaning == Meaning::AllocationTick || type.meaning == Meaning::AllocationSampled ||
         StackTable::names_code(type);
}

void AllocationSamples::add(const Event& event) {
  if (StackTable::names_code(*event.type)) return table_.learn(event);
  const std::optional<AllocationSample> sample = read_allocation(event);
  if (!sample) return;
  const StackId stack = table_.intern(event);
  if (stack >= latest_.size()) latest_.resize(stack + 1);
  Totals& totals = latest_[stack];
  if (totals.event_type != event.type || totals.type->first != as_text(sample->type_name)) {
    Types& of_kind = event.type->meaning == Meaning::AllocationTick ? ticks_ : randomized_;
    auto& type = *of_kind.try_emplace(std::string(as_text(sample->type_name))).first;
    totals = {event.type, &type, &type.second.stacks[stack]};
  }
  *totals.weight += {sample->bytes, 1};
  if (sample->large) totals.type->second.large_object_bytes += sample->bytes;
  ++count_;
}

}  // namespace heaproot::traces
