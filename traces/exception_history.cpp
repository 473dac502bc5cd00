#include "traces/exception_history.h"

#include "traces/encoding.h"

namespace heaproot::traces {

void ExceptionHistory::add(const Event& event) {
  if (event.type->meaning != Meaning::ExceptionThrown) return table_.learn(event);
  Cursor cursor(event.payload);
  const auto [type, is_new] = types_.try_emplace(read_utf16(cursor));
  if (is_new) type->second.first_message = read_utf16(cursor);
  type->second.stacks[table_.intern(event)] += {1, 1};
  ++count_;
}

}  // namespace heaproot::traces
