// When the large arrays would not fit in memory, they go to mapped files in the temporary folder, which the OS pages in
// and out. Those that are read in order go first. A thread gives back the files' pages whenever the process nears its
// limit.
#pragma once

#include "base/units.h"

namespace heaproot {

/// From now on, keeps the resident size under `limit`. Arrays that exist stay where they are.
void start_spilling(Bytes limit);
/// Arrays that exist stay on disk.
void stop_spilling();
bool is_spilling();

/// The most that was on disk at one time since spilling started.
Bytes most_spilled();

}  // namespace heaproot
