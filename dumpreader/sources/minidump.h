// Minidumps, as MiniDumpWriteDump writes them for Task Manager, ProcDump, WER and createdump.
#pragma once

#include "base/file.h"
#include "dumpreader/sources/target.h"

namespace heaproot {

/// A file that was cut short opens as long as its directory and system stream are whole: see Target::missing_bytes.
/// A 32-bit process that a 64-bit tool dumped opens as the x86 process that it is.
Result<Target> open_minidump(File file);

/// The refusal of any dump from macOS or iOS.
tl::unexpected<Error> apple_dump_refusal();

}  // namespace heaproot
