// What can be told about a type from the name and module that a .gcdump gives it.
#pragma once

#include "heapgraph/gcdump/heap_dump.h"
#include "heapgraph/heap_graph.h"

namespace heaproot::gcdump {

/// As ClrMD spells it, as far as the name alone tells, and without the size bucket.
std::string respell(std::string_view name);

/// Those of the first list in the name. They point into it.
std::vector<std::string_view> generic_arguments(std::string_view name);

/// Without links. Its base types are only those that tell a delegate or a task.
TypeInfo describe_type(const HeapDump& dump, const NodeType& type);

/// From a module's path. Empty if the file has only its address.
std::string assembly_of(std::string_view module);

}  // namespace heaproot::gcdump
