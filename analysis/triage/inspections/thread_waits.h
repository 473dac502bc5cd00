// What a thread is blocked on, as far as its innermost frames and the locks tell.
#pragma once

#include "analysis/triage/context/inspection_context.h"
#include "analysis/triage/inspections/finding.h"

namespace heaproot {

enum class WaitKind : uint8_t { None, Task, Semaphore, Event, Sleep, Lock };

WaitKind wait_of(const ThreadStates& states, const ThreadStack& thread);
/// "blocked on a task". Empty for `None`.
std::string_view wait_text(WaitKind kind);

HangDetails::Thread hang_thread(const InspectionContext& context, uint32_t id);
/// "Shop.Cart.Add (Cart.cs:41)", or words for a thread without frames.
std::string where(const HangDetails::Thread& thread);
/// One line: the innermost frames, up to the application's own and its caller.
std::string innermost_frames(const InspectionContext& context, uint32_t id);

}  // namespace heaproot
