// Anything that a heap can be read from, behind one interface, so that commands need not know which they have.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "dumpreader/clr/defined_types.h"
#include "dumpreader/runtimes/live_capture.h"
#include "dumpreader/stacks/thread_states.h"
#include "heapgraph/type_totals.h"

namespace heaproot {

struct RuntimeFacts {
  int major = 0;
  /// Empty unless known exactly.
  std::string version;
  bool server_gc = false;
  bool regions = false;
  unsigned gc_heaps = 1;
  bool single_file = false;
  size_t managed_threads = 0;
  size_t assemblies = 0;
  /// The assembly that the process was started with.
  std::string program;
  /// Bytes allocated so far, by thread id. It tells which of two snapshots of one process came first.
  std::map<uint32_t, Bytes> allocated_by_thread;
  bool native_aot = false;
};

struct ProcessFacts {
  std::string format;
  std::string compression;
  std::string os;
  std::string arch;
  std::optional<uint32_t> pid;
  /// The file name alone.
  std::string executable;
  size_t threads = 0;
  size_t modules = 0;
  std::optional<RuntimeFacts> runtime;
  /// For a snapshot: the format that it was made from, and if it is a sample, how many objects it kept.
  std::string source_format;
  std::optional<uint64_t> kept_objects;
  /// For a running process: the longest that it was stopped.
  std::optional<double> pause_ms;
};

/// Garbage included. The last three figures add up to `segment_bytes`.
struct HeapTotals {
  std::vector<TypeTotal> types;
  uint64_t objects = 0;
  Bytes segment_bytes = 0;
  Bytes object_bytes = 0;
  Bytes free_bytes = 0;
  Bytes unreadable_bytes = 0;
};

struct ProcessDetails;
struct ValueType;

struct InputOptions {
  std::vector<std::string> binaries;
  Work work;
  CaptureOptions capture;
  /// The only table to try, in place of the built-in ones.
  std::shared_ptr<const RuntimeLayout> layout;
  /// Globs on assembly names and namespaces that overrule the evidence of whose code they are.
  std::vector<std::string> app_patterns;
  /// Is told of each input that opens. May be empty.
  std::function<void(const ProcessFacts&)> on_open;
};

class HeapInput {
 public:
  HeapInput() = default;
  HeapInput(const HeapInput&) = delete;
  HeapInput& operator=(const HeapInput&) = delete;
  virtual ~HeapInput() = default;

  virtual const ProcessFacts& facts() const = 0;

  /// Both fail if the input has no heap that can be read. `totals` needs no graph, and so far less time and memory.
  virtual Result<HeapTotals> totals() = 0;
  virtual Result<HeapGraph> graph() = 0;

  /// The same as the graph's `assemblies`, for less time and memory.
  virtual std::vector<AssemblyOrigin> assemblies() { return {}; }
  /// Empty and not whole if the input does not say.
  virtual DefinedTypes defined_types() { return {}; }
  /// Null unless the input is a dump or a process, with a heap. Call it after `graph`.
  virtual const ProcessDetails* details() { return nullptr; }

  /// Needs no graph.
  virtual const ThreadStates& thread_states() {
    static const ThreadStates kNone;
    return kNone;
  }
  /// Empty unless the input is a dump or a process. `trace` is the array in an exception's `_stackTrace`.
  virtual std::vector<CodePlace> exception_trace(Address /*trace*/) { return {}; }
  /// Both are for inputs that have `memory`. A type lasts as long as the input, and `entry` is a delegate's pointer.
  virtual const ValueType* value_type(Address /*method_table*/) { return nullptr; }
  virtual std::optional<CodePlace> method_at(Address /*entry*/) { return std::nullopt; }
  /// What was found wrong by the calls so far.
  virtual Warnings warnings() const = 0;

  /// About how much of heaproot's own memory it holds on to.
  virtual Bytes memory_bytes() const = 0;

  /// The process's memory, for values. Null if the input has none.
  virtual const AddressSpace* memory() const = 0;
  /// The process as the OS saw it. Null if the input is a graph.
  virtual const Target* target() const { return nullptr; }
};

}  // namespace heaproot
