// Names as developers wrote them, and which of them are theirs.
#pragma once

#include <string>
#include <string_view>

#include "heapgraph/heap_graph.h"

namespace heaproot {

/// Whether an assembly or a namespace is part of .NET or of Microsoft's frameworks on top of it.
bool is_framework_name(std::string_view name);

/// Undoes the compiler's decoration, and with it any numbering, in each part of a dotted path:
/// "<Items>k__BackingField" is "Items", "<buffer>5__2" is "buffer", "<>4__this" is "this".
std::string source_field_name(std::string_view path);

/// Without namespaces: "List<Order>".
std::string short_type_name(std::string_view name);

/// The same for a step of a path, which keeps the type before its field: "static Cache<Order>.s_items".
std::string short_field_name(std::string_view label);

/// Without generic arguments: "System.Collections.Generic.Dictionary+Entry[]".
std::string without_arguments(std::string_view name);

/// "Shop.Cart._items", "[element]", "[element].Key".
std::string link_label(const Link& link);

/// "static Shop.Program.s_carts", "pinned handle", "stack of thread 4711".
std::string root_label(const Root& root);

}  // namespace heaproot
