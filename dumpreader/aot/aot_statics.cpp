#include "dumpreader/aot/aot_statics.h"

#include "dumpreader/aot/debug_header.h"
#include "dumpreader/aot/method_table.h"
#include "dumpreader/clr/gc_desc.h"
#include "dumpreader/clr/handles.h"

namespace heaproot {
namespace {

constexpr Bytes kLargestStaticsList = 16 * kMiB;

Address type_of_object(MemoryReader& memory, Address object) {
  return align_down(memory.pointer(object).value_or(0), 8);
}

void add_slots(MemoryReader& memory, const Runtime& runtime, Address object, StaticSlot slot, Statics& statics) {
  for (const uint32_t offset : static_slot_offsets(memory, runtime, type_of_object(memory, object))) {
    slot.field = offset;
    slot.slot = object + offset;
    slot.value = memory.pointer(slot.slot).value_or(0);
    // A thread's object refers to itself.
    if (slot.value != 0 && slot.value != object) statics.slots.push_back(slot);
  }
}

/// A handle keeps an array that has an array for each module, which has the objects of its types.
void add_tables_above(MemoryReader& memory, const Runtime& runtime, Address first_object, Statics& statics) {
  const int elements = static_cast<int>(runtime.layout->object.array_elements);
  for (const Handle& handle : read_handles(memory, runtime).items) {
    if (handle.kind == HandleKind::Strong && memory.follow(handle.target, {elements, elements}) == first_object) {
      statics.tables.push_back(handle.target);
      return;
    }
  }
}

}  // namespace

std::vector<uint32_t> static_slot_offsets(MemoryReader& memory, const Runtime& runtime, Address method_table) {
  const std::optional<AotMethodTable> type = read_aot_method_table(memory, runtime, method_table);
  if (!type || type->outline.is_array) return {};
  return reference_offsets(memory, method_table, type->outline).value_or(std::vector<uint32_t>());
}

Statics read_aot_statics(MemoryReader& memory, const Runtime& runtime) {
  Statics statics;
  // Each entry is the distance from itself to a variable.
  const AddressRange list = find_section(memory, runtime, ProgramSection::Statics);
  for (Address entry = list.start; entry < list.start + std::min(list.size(), kLargestStaticsList); entry += 4) {
    const auto distance = memory.value<int32_t>(entry);
    if (!distance) break;
    const Address cell = entry + *distance;
    const Address object = memory.pointer(cell).value_or(0);
    add_slots(memory, runtime, object, {.declared_by = cell}, statics);
    if (entry == list.start) add_tables_above(memory, runtime, object, statics);
  }
  const int at = runtime.layout->statics.thread_locals;
  for (const ManagedThread& thread : runtime.threads) {
    // Before it is the array for the thread statics of types that were made at run time.
    if (const Address array = memory.pointer(thread.address, at - 8).value_or(0); array != 0)
      statics.tables.push_back(array);
    const Address object = memory.follow(thread.address, {at, 0}).value_or(0);
    if (object == 0) continue;
    statics.tables.push_back(object);
    add_slots(memory, runtime, object, {.declared_by = type_of_object(memory, object), .thread = thread.address},
              statics);
  }
  return statics;
}

}  // namespace heaproot
