// The distinct call stacks of one process, and the names of their frames. Names arrive late, in the rundown at the end
// of a trace, so stacks are kept as addresses until then. Memory grows with distinct stacks, not with events.
#pragma once

#include <map>
#include <unordered_map>

#include "traces/event.h"

namespace heaproot::traces {

using StackId = uint32_t;

class StackTable {
 public:
  /// The types of the events that `learn` needs.
  static bool names_code(const EventType& type);
  /// Events must come in time order, here and to `intern`.
  void learn(const Event& event);

  /// The same addresses get another id once any of their code has been unloaded, since other code may then lie there.
  StackId intern(const Event& event);

  /// Innermost first. A method is "Namespace.Type.Method" in the runtime's spelling, other code of a known module is
  /// "[module.dll]", and the rest is empty. The views last as long as the table.
  std::vector<std::string_view> frames(StackId stack) const;
  static bool is_method(std::string_view frame) { return !frame.empty() && !frame.starts_with('['); }

 private:
  struct Code {
    Address end = 0;
    Nanoseconds loaded = INT64_MIN;
    Nanoseconds unloaded = INT64_MAX;
    std::string name;
  };
  /// By the address at which the code starts.
  using CodeMap = std::map<Address, Code>;
  struct Stack {
    /// A key of `ids_`.
    std::string_view bytes;
    uint8_t word = 8;
    Nanoseconds first_seen = 0;
    uint64_t unloads_seen = 0;
  };
  struct StackHash {
    using is_transparent = void;
    size_t operator()(std::string_view bytes) const;
  };

  static std::vector<Address> addresses_of(const Stack& stack);
  static const Code* find_loaded(const CodeMap& map, Address address, Nanoseconds time);
  const Code* find_unloaded(Address address, Nanoseconds time) const;
  const Code* find_method(Address address, Nanoseconds time) const;
  bool lost_code(const Stack& stack) const;

  CodeMap methods_;
  CodeMap modules_;
  /// These may overlap, having been there at different times.
  std::multimap<Address, Code> unloaded_;
  Bytes largest_unloaded_ = 0;
  std::unordered_map<std::string, StackId, StackHash, std::equal_to<>> ids_;
  std::vector<Stack> stacks_;
};

}  // namespace heaproot::traces
