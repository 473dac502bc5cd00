// Which members of the runtime's own C++ types give each key of a layout.
#pragma once

#include <span>
#include <string_view>

namespace heaproot {

/// A formula is a list of sums, parted by commas. The terms of a sum are parted by spaces, and each is one of
///   Type.member.member          the member's offset, through members that are structs
///   sizeof(Type)                also for a member that is an array
///   pointer                     the size of a pointer
///   1
/// with a minus in front to subtract it. "if Type.member" is true, and "unless Type.member" is false or an empty list,
/// provided that the member exists.
struct LayoutRule {
  std::string_view key;
  std::string_view formula;
};

/// A key has several rules where the runtime has changed. The first whose members all exist applies.
std::span<const LayoutRule> layout_rules();

}  // namespace heaproot
