// Events spell types as reflection does, "List`1[Shop.Order]", and dumps as C# does, "List<Shop.Order>".
#pragma once

#include <string>
#include <string_view>

namespace heaproot {

/// Turns the name of a type or a method from the events' spelling into the dumps'.
std::string respell_event_name(std::string_view name);

/// What the two spellings of a type have in common, once the events' has been respelt. Events name a nested type
/// without its outer one, so "Dictionary<K, V>+Entry[]" and "Entry<K, V>[]" have the same key.
std::string type_match_key(std::string_view name);

}  // namespace heaproot
