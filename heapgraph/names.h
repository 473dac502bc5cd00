// Names as developers wrote them.
#pragma once

#include <string>
#include <string_view>

namespace heaproot {

/// Undoes the compiler's decoration, and with it any numbering, in each part of a dotted path:
/// "<Items>k__BackingField" is "Items", "<buffer>5__2" is "buffer", "<>4__this" is "this".
std::string source_field_name(std::string_view path);

/// Whether a name from `source_field_name` passes through a field that only the compiler knows: "(cached delegate)".
inline bool is_compilers_field(std::string_view source_name) { return source_name.find('(') != std::string_view::npos; }

/// The types that the compiler makes of an async method and of a lambda's variables have source names such as
/// "async Shop.Cart.SaveAsync" and "closure in Shop.Cart.Add". Snapshots keep no other sign of what they are.
inline bool is_async_method(std::string_view source_name) { return source_name.starts_with("async "); }
inline bool is_closure(std::string_view source_name) { return source_name.starts_with("closure"); }
/// "Shop.Cart.SaveAsync", for a name of which `is_async_method` holds.
inline std::string_view async_method_name(std::string_view source_name) {
  return source_name.substr(source_name.find(' ') + 1);
}
inline bool is_iterator(std::string_view source_name) { return source_name.starts_with("iterator "); }
/// The one object that a class's lambdas share if they capture nothing: "lambdas of Shop.Cart".
inline bool is_lambda_holder(std::string_view source_name) { return source_name.starts_with("lambdas of "); }

/// Without namespaces: "List<Order>".
std::string short_type_name(std::string_view name);

/// Without generic arguments: "System.Collections.Generic.Dictionary+Entry[]".
std::string without_arguments(std::string_view name);

}  // namespace heaproot
