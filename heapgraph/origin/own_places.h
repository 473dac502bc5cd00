// Which frame of a stack tells its reader most: one of their own code, rather than of what that has called.
#pragma once

#include <span>

#include "dumpreader/stacks/thread_states.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// A dynamic method counts as the framework's, since nobody can look it up.
Origin origin_of_place(const CodePlace& place, std::span<const AssemblyOrigin> assemblies);

/// Of `frames`, the first of the application, or else of a library, or else the first. Null if there are none.
const CodePlace* innermost_own_place(const ThreadStates& states, std::span<const uint32_t> frames,
                                     std::span<const AssemblyOrigin> assemblies);

/// Whether the thread is one of the pool's workers.
bool is_pool_worker(const ThreadStates& states, const ThreadStack& thread);

/// "Shop.Cart.Add (Cart.cs:41)".
std::string place_text(const CodePlace& place);

}  // namespace heaproot
