// Holders in libraries whose growth has a known cause: how to recognise each, what its entries are called, and the fix.
// Users add rows of their own with --rules.
#pragma once

#include <span>

#include "heapgraph/framework/leak_shapes.h"
#include "heapgraph/path_step.h"

namespace heaproot {

/// Which field gives its name to the growth of a library's holder.
enum class HolderNaming : uint8_t {
  /// The application's nearest field that every way to the growth leads through. Not if the holder is a singleton or
  /// a library's static: a class that was merely given it is a bystander.
  Owner,
  /// The same, but a holder that is there to be filled, as a cache is, also takes the name of its only user.
  User,
  /// The holder's own field. It belongs to the whole process, whoever refers to it.
  Itself,
};

/// Patterns are matched against names without generic arguments, and * stands for any text. Those that are not
/// empty must all match.
struct KnownHolder {
  /// "Namespace.Type.field": the field in which things pile up, or one of the library's few fields above that.
  std::string_view field;
  /// The type of the object that such a field refers to.
  std::string_view type;
  /// One of the types that pile up.
  std::string_view holds;
  HolderNaming naming = HolderNaming::Owner;
  LeakShape shape;
  /// The type of which there is one object for each entry, where the collection that grew most counts something else.
  std::string_view entry_type;
};

/// Whether a pattern of a KnownHolder matches a name, or the name without some of its namespace.
bool matches_name(std::string_view pattern, std::string_view name);

/// The first row that matches decides.
std::span<const KnownHolder> known_holders();

}  // namespace heaproot
