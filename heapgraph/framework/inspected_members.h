// What triage's inspections know of .NET by name, beyond well_known.h.
#pragma once

#include <array>
#include <cstdint>

#include "base/units.h"
#include "heapgraph/framework/well_known.h"

namespace heaproot::well_known {

/// As `ValueField::type` spells them.
inline constexpr Name kBooleanField = "Boolean";
inline constexpr Name kInt32Field = "Int32";

inline constexpr Name kException = "System.Exception";
inline constexpr Name kOutOfMemoryException = "System.OutOfMemoryException";
inline constexpr Name kExceptionMessage = "_message";
/// Null until the exception is thrown.
inline constexpr Name kExceptionStackTrace = "_stackTrace";
inline constexpr Name kInnerException = "_innerException";
/// The runtime makes one of each at start-up, for when it cannot allocate.
inline constexpr std::array<Name, 5> kPreallocatedExceptions = {
    kException, kOutOfMemoryException, "System.StackOverflowException", "System.ExecutionEngineException",
    "System.Threading.ThreadAbortException"};

/// The links of a timer in its queue's list.
inline constexpr Name kTimerNext = "_next";
inline constexpr Name kTimerPrevious = "_prev";

inline constexpr Name kLoadContextIsCollectible = "_isCollectible";
inline constexpr Name kLoadContextState = "_state";
/// Its value once Unload was called.
inline constexpr int32_t kLoadContextUnloading = 1;

/// The compiler numbers the fields in which an async method keeps its awaiters.
inline constexpr Name kAwaiterFieldPrefix = "<>u__";

/// The usual names of the field that Dispose sets: in lower case, and without this prefix or leading underscores.
inline constexpr std::array<Name, 4> kDisposedFlags = {"disposed", "isdisposed", "disposedvalue", "wasdisposed"};
inline constexpr Name kMemberPrefix = "m_";

/// How the names of the roots for pinned and for async pinned handles end.
inline constexpr Name kPinnedHandleSuffix = "pinned handle";
/// By default, an object of this size or more goes to the large-object heap.
inline constexpr Bytes kLargeObjectSize = 85'000;

}  // namespace heaproot::well_known
