#include "traces/runtime_payloads.h"

#include <cmath>

#include "traces/encoding.h"

namespace heaproot::traces {
namespace {

constexpr uint32_t kLargeAllocationKind = 1;
/// More than any address space holds: the payload is damaged.
constexpr Bytes kLargestAllocation = Bytes{1} << 48;

/// .NET 10 picks each byte with this chance, so an object is sampled with 1 - exp(-size * chance).
constexpr double kChancePerByte = 1.0 / (100 * 1024);

/// Each version adds fields at the end.
AllocationSample read_tick(Cursor& cursor, const Event& event) {
  AllocationSample sample{.bytes = cursor.u32(), .large = cursor.u32() == kLargeAllocationKind};
  if (event.type->version < 2) return sample;
  sample.bytes = cursor.skip(2).u64();
  sample.type_name = take_utf16(cursor.skip(event.pointer_size));
  if (event.type->version >= 3) sample.address = cursor.skip(4).sized(event.pointer_size);
  if (event.type->version >= 4) sample.object_size = cursor.u64();
  return sample;
}

AllocationSample read_random_sample(Cursor& cursor, const Event& event) {
  AllocationSample sample{.large = cursor.u32() == kLargeAllocationKind};
  sample.type_name = take_utf16(cursor.skip(2 + event.pointer_size));
  sample.address = cursor.sized(event.pointer_size);
  sample.bytes = sample.object_size = cursor.u64();
  return sample;
}

}  // namespace

std::optional<AllocationSample> read_allocation(const Event& event) {
  Cursor cursor(event.payload);
  const bool is_tick = event.type->meaning == Meaning::AllocationTick;
  AllocationSample sample = is_tick ? read_tick(cursor, event) : read_random_sample(cursor, event);
  if (!cursor.ok() || sample.bytes > kLargestAllocation) return std::nullopt;
  if (!is_tick && sample.bytes > 0) {
    const auto size = static_cast<double>(sample.bytes);
    sample.bytes = std::llround(size / -std::expm1(-size * kChancePerByte));
  }
  return sample;
}

std::optional<MethodCode> read_method(const Event& event) {
  Cursor cursor(event.payload);
  MethodCode method{.id = cursor.u64()};
  method.code.start = cursor.skip(8).u64();
  method.code.end = method.code.start + cursor.u32();
  method.flags = cursor.skip(4).u32();
  method.name = read_utf16(cursor);
  if (!method.name.empty()) method.name += '.';
  method.name += read_utf16(cursor);
  method.signature = read_utf16(cursor);
  return cursor.ok() && method.code.end >= method.code.start ? std::optional(std::move(method)) : std::nullopt;
}

}  // namespace heaproot::traces
