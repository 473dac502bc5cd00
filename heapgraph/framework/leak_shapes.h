// A leak's shape is the way in which its memory is held: an event, a dictionary, a timer queue. The shape gives a
// finding its words and its advice. Some shapes are look-alikes, which grow although nothing leaks.
#pragma once

#include <cstdint>
#include <string_view>

namespace heaproot {

enum class ShapeClass : uint8_t {
  /// A large one may be meant: a MemoryCache is there to be filled.
  Ordinary,
  /// The same, and its advice is for the code that declares it: a list, a dictionary.
  PlainContainer,
  /// A sound program rarely has very many entries in one, as with an event.
  RarelyMeant,
  /// Memory that is kept on purpose and within a limit, as in a pool.
  LookAlike,
  /// A look-alike that is the application's own data, so that a limit on total growth counts it.
  Bounded,
};

struct LeakShape {
  /// The spelling in JSON, which never changes.
  std::string_view code;
  /// What to call it, and one and several of its entries. The last two are empty if it has none to count.
  std::string_view noun;
  std::string_view entry;
  std::string_view entries;
  /// Empty where any would be a guess.
  std::string_view advice;
  ShapeClass shape_class = ShapeClass::Ordinary;

  bool is_look_alike() const { return shape_class == ShapeClass::LookAlike || is_bounded(); }
  bool is_bounded() const { return shape_class == ShapeClass::Bounded; }
  bool is_plain_container() const { return shape_class == ShapeClass::PlainContainer; }
  bool is_rarely_meant() const { return shape_class == ShapeClass::RarelyMeant; }
};

namespace shapes {

inline constexpr std::string_view kBoundIt = "Remove entries when they are done with, or give it a size limit.";

inline constexpr LeakShape kEvent{
    "event",
    "event",
    "handler",
    "handlers",
    "Subscribers do not unsubscribe. Remove each handler with -= when its subscriber is done.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kDictionary{"dictionary", "dictionary", "entry",
                                       "entries",    kBoundIt,     ShapeClass::PlainContainer};
inline constexpr LeakShape kList{"list", "list", "entry", "entries", kBoundIt, ShapeClass::PlainContainer};
inline constexpr LeakShape kSet{"set", "set", "entry", "entries", kBoundIt, ShapeClass::PlainContainer};
inline constexpr LeakShape kCollection{"collection", "collection", "entry",
                                       "entries",    kBoundIt,     ShapeClass::PlainContainer};
inline constexpr LeakShape kArray{
    "array", "array", "element", "elements", "Clear its slots when they are done with.", ShapeClass::PlainContainer};
inline constexpr LeakShape kQueue{"queue", "queue", "item", "items",
                                  "Producers outrun the consumer. Check that it still runs, and bound the queue."};
inline constexpr LeakShape kChannel{
    "channel",
    "channel",
    "item",
    "items",
    "Writers outrun the reader. Check that it still runs, and use Channel.CreateBounded.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kMemoryCache{"memory_cache", "MemoryCache", "entry", "entries",
                                        "Give entries an expiration, or set SizeLimit and a Size on each."};
inline constexpr LeakShape kScope{
    "di_scope",
    "DI scope",
    "disposable",
    "disposables",
    "A scope keeps each IDisposable that it creates. Resolve them from a scope that you dispose.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kRegistrations{
    "token_registrations",
    "cancellation token",
    "registration",
    "registrations",
    "Dispose each CancellationTokenRegistration and linked source when its work ends.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kTimers{
    "timers",
    "timer queue",
    "timer",
    "timers",
    "A scheduled timer keeps its callback and state. Dispose it, or cancel the Task.Delay.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kContinuations{
    "task_continuations",
    "unfinished task",
    "continuation",
    "continuations",
    "What awaits a task lives until it ends. Complete it, or wait with WaitAsync and a token.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kSemaphore{
    "semaphore_waiters",
    "semaphore",
    "waiter",
    "waiters",
    "A Release is missing or too rare. Release in a finally block, and wait with a timeout.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kThreads{"threads", "locals of threads", "object", "objects",
                                    "More threads each hold one. Look for threads that never end."};
inline constexpr LeakShape kTurnover{"turnover",
                                     "turnover",
                                     "",
                                     "",
                                     "As many entries as before and none larger, whose sizes vary this much by chance.",
                                     ShapeClass::Bounded};
inline constexpr LeakShape kLoadContexts{"load_context",
                                         "load contexts",
                                         "entry",
                                         "entries",
                                         "Any instance of its types keeps a context loaded, with its code. "
                                         "Drop them all and call Unload.",
                                         ShapeClass::RarelyMeant};
inline constexpr LeakShape kDynamicAssemblies{
    "dynamic_assembly",
    "dynamic assemblies",
    "entry",
    "entries",
    "Each also takes native memory for its code. Generate a type once and reuse it.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kFinalizer{
    "finalizer_backlog",
    "finalizer backlog",
    "object",
    "objects",
    "A finalizer is blocked or slow. Look at the finalizer thread, and dispose these objects.",
    ShapeClass::RarelyMeant};
inline constexpr LeakShape kHandles{"gc_handle",
                                    "GC handles",
                                    "handle",
                                    "handles",
                                    "Call Free on each GCHandle that you allocate.",
                                    ShapeClass::RarelyMeant};
inline constexpr LeakShape kThreadStatic{
    "thread_static", "thread static", "entry", "entries",
    "It lives as long as its thread, and pool threads do not end. Clear it after each use."};
inline constexpr LeakShape kWeakTable{"weak_table", "ConditionalWeakTable", "value", "values",
                                      "A value lives as long as its key. Remove it from the table, or let the key go."};
inline constexpr LeakShape kChain{
    "chain", "linked objects", "node", "nodes", "Unlink nodes when they are done with.", ShapeClass::PlainContainer};
inline constexpr LeakShape kText{
    "string_builder",          "StringBuilder", "character", "characters", "Write it out and clear it.",
    ShapeClass::PlainContainer};
inline constexpr LeakShape kBuffer{"buffer",
                                   "buffer",
                                   "",
                                   "",
                                   "It grows and is never released. Write it out, or give it a limit.",
                                   ShapeClass::PlainContainer};
inline constexpr LeakShape kStream{kBuffer.code, "MemoryStream", "byte",
                                   "bytes",      kBuffer.advice, ShapeClass::PlainContainer};
inline constexpr LeakShape kObjects{"objects",
                                    "objects",
                                    "object",
                                    "objects",
                                    "Clear it, or replace it, once what it holds is done with.",
                                    ShapeClass::PlainContainer};
inline constexpr LeakShape kRuntimeTables{
    "runtime_tables", "interned strings and loaded types", "", "",
    "The runtime never frees these. Avoid String.Intern on data, and reuse generated code."};
inline constexpr LeakShape kLiterals{
    "literals",           "literals", "", "", "Literals and Type objects of code that ran for the first time.",
    ShapeClass::LookAlike};
inline constexpr LeakShape kLost{
    "lost_root", "objects", "object", "objects",
    "Its holder is in the damaged part of the dump, or it is garbage. Collect another dump."};
inline constexpr LeakShape kArrayPool{
    "array_pool", "ArrayPool", "", "", "Buffers kept for reuse, and trimmed when idle.", ShapeClass::LookAlike};
inline constexpr LeakShape kMemoryPool{
    "memory_pool",        "Kestrel's memory pool", "", "", "Buffers kept for reuse after a peak in traffic.",
    ShapeClass::LookAlike};

inline constexpr LeakShape kLeftInPool{
    "left_in_pool", "left in pooled arrays", "object", "objects",
    "Arrays go back to the pool with references still in them. Pass clearArray: true to Return."};
inline constexpr LeakShape kFixedBuffer{"fixed_buffer",
                                        "buffer of fixed capacity",
                                        "entry",
                                        "entries",
                                        "Its array cannot be replaced, so it stops growing when it is full.",
                                        ShapeClass::Bounded};
inline constexpr LeakShape kInFlight{"in_flight", "locals of running methods", "object", "objects", ""};
inline constexpr LeakShape kRuntimeHandles{kHandles.code, kHandles.noun, kHandles.entry, kHandles.entries, ""};

}  // namespace shapes
}  // namespace heaproot
