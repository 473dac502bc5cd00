#include "analysis/sites/verbs.h"

#include <algorithm>
#include <array>

#include "heapgraph/framework/well_known.h"

namespace heaproot {
namespace {

// Each is the first word or words of a name, after "Try" or "Unsafe".
constexpr auto kAdding = std::to_array<std::string_view>({"Add",
                                                          "add_",
                                                          "Append",
                                                          "Attach",
                                                          "Bind",
                                                          "Combine",
                                                          "Concat",
                                                          "Connect",
                                                          "ContinueWith",
                                                          "CreateEntry",
                                                          "CreateLinked",
                                                          "Enlist",
                                                          "Enqueue",
                                                          "GetOrAdd",
                                                          "GetOrCreate",
                                                          "GetOrSet",
                                                          "GetValueRefOrAdd",
                                                          "Insert",
                                                          "Listen",
                                                          "On",
                                                          "Post",
                                                          "Prepend",
                                                          "Publish",
                                                          "Push",
                                                          "Put",
                                                          "Record",
                                                          "Register",
                                                          "Schedule",
                                                          "Send",
                                                          "Set",
                                                          "set_Item",
                                                          "Start",
                                                          "Store",
                                                          "Subscribe",
                                                          "Track",
                                                          "Union",
                                                          "Write"});
constexpr auto kRemoving = std::to_array<std::string_view>(
    {"Cancel",          "Clear",  "Close",      "Compact",      "Delete",     "Dequeue",   "Detach",     "Dispose",
     "Evict",           "Except", "Flush",      "GetConsuming", "Intersect",  "Pop",       "Purge",      "Read",
     "Release",         "Remove", "remove_",    "Reset",        "Return",     "SetLength", "set_Length", "Stop",
     "SymmetricExcept", "Take",   "Unregister", "Unstash",      "Unsubscribe"});
constexpr auto kReading = std::to_array<std::string_view>({"As",
                                                           "BinarySearch",
                                                           "Calculate",
                                                           "Contains",
                                                           "CopyTo",
                                                           "Count",
                                                           "Deconstruct",
                                                           "Ensure",
                                                           "Equals",
                                                           "Exists",
                                                           "Find",
                                                           "ForEach",
                                                           "get_",
                                                           "GetAwaiter",
                                                           "GetEnumerator",
                                                           "GetResult",
                                                           "ConfigureAwait",
                                                           "Clone",
                                                           "WriteTo",
                                                           "GetHashCode",
                                                           "GetInvocationList",
                                                           "GetRange",
                                                           "GetType",
                                                           "GetValueOrDefault",
                                                           "GetValues",
                                                           "Has",
                                                           "IndexOf",
                                                           "Invoke",
                                                           "Is",
                                                           "LastIndexOf",
                                                           "MoveNext",
                                                           "op_Equality",
                                                           "op_Inequality",
                                                           "Peek",
                                                           "Reverse",
                                                           "Sort",
                                                           "To",
                                                           "TrimExcess",
                                                           "WaitToRead",
                                                           "WaitToWrite"});

constexpr auto kReadingTypes = std::to_array<std::string_view>(
    {"System.Linq.Enumerable", well_known::kMonitor, "System.GC", "System.Object", well_known::kVolatile,
     "System.ArgumentNullException", "System.Console", "System.Text.Json.JsonSerializer"});

bool starts_with_any(std::string_view name, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    const bool word_goes_on =
        name.size() > word.size() && !word.ends_with('_') && name[word.size()] >= 'a' && name[word.size()] <= 'z';
    return name.starts_with(word) && !word_goes_on;
  });
}

}  // namespace

Verb verb_of(const Member& method) {
  if (only_reads_arguments(method)) return Verb::Reads;
  std::string_view name = method.name;
  for (const std::string_view prefix : {"Try", "Unsafe"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name == "GetValue" || starts_with_any(name, kReading)) return Verb::Reads;
  if (starts_with_any(name, kRemoving)) return Verb::Removes;
  return starts_with_any(name, kAdding) ? Verb::Adds : Verb::Unknown;
}

bool only_reads_arguments(const Member& method) {
  return std::ranges::count(kReadingTypes, method.type) > 0 &&
         !(method.type == well_known::kVolatile && method.name == "Write");
}

}  // namespace heaproot
