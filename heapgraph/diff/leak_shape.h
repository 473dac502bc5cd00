// The usual ways to leak, and the things that only look like one: how to recognise each, and what to say about it.
#pragma once

#include <string_view>

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

struct LeakShape {
  /// The spelling in JSON.
  std::string_view code;
  /// What to call it, and one and several of its entries.
  std::string_view noun;
  std::string_view entry;
  std::string_view entries;
  std::string_view advice;
  /// Memory that is kept on purpose and within a limit, as in a pool.
  bool look_alike = false;
};

/// `anchor` is the field that is blamed, `gathering` the place at or beneath it where things pile up, and `gained`
/// the types that are there in numbers.
const LeakShape& recognise_shape(const OwnershipTree& tree, PlaceId anchor, PlaceId gathering,
                                 std::span<const NameId> gained);

/// One of those that are rarely meant, by its code.
const LeakShape& shape_named(std::string_view code);

/// Whether a sound program rarely has very many entries in it. A large dictionary may be a cache; a large event is not.
bool is_rarely_meant(const LeakShape& shape);

/// Whether a place lies in one of the framework's pools of buffers.
bool is_pooled(const OwnershipTree& tree, PlaceId place);

/// A cache whose entries were replaced by others of about the same size.
const LeakShape& turnover_shape();
/// For what has no better name.
const LeakShape& plain_objects_shape();

/// The type of most of what the place's step refers to, or of most of what it gained. kNoName if it is empty.
NameId main_type(const Place& place);

}  // namespace heaproot
