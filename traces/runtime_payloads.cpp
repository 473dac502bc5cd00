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

}  // namespace

std::optional<AllocationSample> read_allocation(const Event& event) {
  Cursor cursor(event.payload);
  AllocationSample sample;
  const bool is_tick = event.type->meaning == Meaning::AllocationTick;
  if (is_tick) sample.bytes = cursor.u32();
  sample.large = cursor.u32() == kLargeAllocationKind;
  if (!is_tick || event.type->version >= 2) {
    cursor.skip(2);
    if (is_tick) sample.bytes = cursor.u64();
    sample.type_name = take_utf16(cursor.skip(event.pointer_size));
  }
  if (!is_tick || event.type->version >= 3)
    sample.address = Cursor(cursor).skip(is_tick ? 4 : 0).sized(event.pointer_size);
  if (is_tick && event.type->version >= 4) sample.object_size = Cursor(cursor).skip(4 + event.pointer_size).u64();
  if (!is_tick) sample.bytes = sample.object_size = cursor.skip(event.pointer_size).u64();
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
