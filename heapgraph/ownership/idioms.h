// What heaproot knows about the framework's containers: which types belong together, and which of their fields hold
// the user's data. Everything else in a container is plumbing, which paths leave out. It goes by names alone.
#pragma once

#include <optional>
#include <string>

#include "heapgraph/heap_graph.h"

namespace heaproot {

enum class Family : uint8_t {
  None,
  Array,
  List,
  Dictionary,
  Set,
  Queue,
  LinkedList,
  Collection,
  StringBuilder,
  Stream,
  Delegate,
  Channel,
  MemoryCache,
  Cancellation,
  Timers,
  Task,
  Semaphore,
  ThreadLocal,
};

struct Idiom {
  Family family = Family::None;
  /// A node, segment or bucket of its family. Code outside may point at one, but the container is what owns it.
  bool is_part = false;
  /// Each instance is one entry of its container.
  bool is_entry = false;
  /// A part whose own collections are the user's rather than plumbing.
  bool holds_only_payload = false;
};

Idiom idiom_of(const TypeInfo& type);

/// Whether containers of any family may be built from this one.
bool is_building_block(Family family);

/// "[value]", "[handler]" and so on, if `link` of a container of `family` holds the user's data.
std::optional<std::string> payload_label(Family family, const Link& link);

}  // namespace heaproot
