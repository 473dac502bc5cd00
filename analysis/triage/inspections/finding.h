// A finding is one thing that is wrong with a process, or worth knowing about it. Its sentences are for people: logic
// looks at its code and its details.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dumpreader/stacks/thread_states.h"
#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/path_step.h"

namespace heaproot {

/// docs/triage.md says when each is reported.
enum class FindingCode : uint8_t {
  Crash,
  Deadlock,
  LockConvoy,
  ThreadPoolStarvation,
  NativeMemory,
  ManyThreads,
  AwaitingFinalizers,
  NativeLost,
  MallocRetention,
  GcReserve,
  GeneratedCode,
  LeakSuspect,
  LookAlike,
  UncollectedGarbage,
  Fragmentation,
  Pinning,
  DuplicateStrings,
  SparseCollections,
  OversizedArrays,
  FinalizerBacklog,
  ManySubscribers,
  ManyTimers,
  StuckAsync,
  DisposedObjects,
  LoadContexts,
  Exceptions,
};

/// From worst to least. Only a note is no alarm.
enum class Severity : uint8_t { Critical, Warning, Note };

enum class Confidence : uint8_t {
  /// The dump shows it.
  Certain,
  /// Sound programs rarely look like this.
  Likely,
  /// One dump cannot tell it from a design that is meant so.
  Possible,
};

/// The objects of one type that a finding holds.
struct HeldType {
  /// As in `TypeInfo`.
  std::string name;
  std::string source_name;
  int64_t count = 0;
  int64_t bytes = 0;
};

/// What letting go of a field would free, by the dominator tree.
struct SuspectRetention {
  Bytes retained = 0;
  /// The object in the field that retains most. Nothing if it is a folded node of a sample.
  std::optional<Address> largest;
};

/// Of a leak suspect or a look-alike.
struct SuspectDetails {
  /// The growth from an empty heap to this one.
  GrowthRoot root;
  /// Nothing if no object is assigned to the field's own owner path.
  std::optional<SuspectRetention> retention;
};

struct ExceptionChain {
  /// The source names of an exception's type and of those of its inner exceptions, outermost first. Never empty.
  std::vector<std::string> types;
  /// Of the outermost. Nothing if it is a folded node of a sample.
  std::optional<Address> address;
  /// Of the outermost, from where it was thrown. Empty if it never was, or if the input does not have it.
  std::vector<CodePlace> trace;
};

/// Of the exceptions that have the same chain of types.
struct ExceptionDetails {
  ExceptionChain example;
  uint64_t live = 0;
};

struct CrashDetails {
  /// The last one that was thrown on the crashed thread.
  std::optional<ExceptionChain> exception;
  /// The crashed thread's managed frames.
  std::vector<CodePlace> frames;
};

/// Threads that are stuck, or that others wait for.
struct HangDetails {
  struct Thread {
    uint32_t id = 0;
    /// Its innermost frame of the application's own code, if it has any frame.
    std::optional<CodePlace> place;
  };
  /// The one to look at comes first.
  std::vector<Thread> threads;
  /// Of starvation alone.
  std::optional<uint64_t> queue_length;
  std::optional<uint64_t> workers;
};

struct AwaiterDetails {
  /// The async methods that wait for the subject, from the nearest.
  std::vector<std::string> awaiters;
};

struct Finding {
  FindingCode code;
  Severity severity = Severity::Warning;
  Confidence confidence = Confidence::Certain;
  /// A field, a type or a method.
  std::string subject;
  /// One sentence.
  std::string message;
  Bytes bytes = 0;
  uint64_t count = 0;
  /// From a root to where most of it is held. May be empty.
  RetentionPath path;
  std::vector<std::string> evidence;
  std::string advice;
  /// The largest first. Only suspects and look-alikes list them.
  std::vector<HeldType> types;
  std::variant<std::monostate, SuspectDetails, ExceptionDetails, CrashDetails, HangDetails, AwaiterDetails> details;
  /// What the objects of a suspect hold beside `bytes`.
  Bytes native = 0;
};

using Findings = std::vector<Finding>;

}  // namespace heaproot
