// Managed stacks and locks, as JSON and as blocks.
#pragma once

#include <span>

#include "analysis/threads/threads.h"
#include "reports/report.h"

namespace heaproot {

Json place_json(const CodePlace& place);
Json places_json(std::span<const CodePlace> places);
Json stacks_json(const ThreadsAnswer& answer, size_t top);
Json locks_json(const ThreadStates& states, size_t top);
/// For each deadlock, the threads of its circle.
Json deadlocks_json(const std::vector<Deadlock>& deadlocks);

/// The stacks, and then the locks if there are any.
std::vector<Block> stack_blocks(const ThreadsAnswer& answer, size_t top);

}  // namespace heaproot
