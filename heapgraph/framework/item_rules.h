// How to list what a collection holds. A rule is for one type, which may be a private node or entry, and has steps that
// are taken in order. A step whose fields a runtime lacks is passed over, so one rule serves all versions.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace heaproot {

/// Which elements of an array are in use. The names are of the step's `bounds`.
enum class UsedSlots : uint8_t {
  All,
  /// A count.
  First,
  /// A count, and the last comes first.
  FirstReversed,
  /// A head and a count.
  RingByCount,
  /// A head and a tail, which are taken modulo the length.
  RingToTail,
  /// The same, but they count on to twice the length, so that the ring can be full.
  FullRingToTail,
};

/// When an object or a struct is an item. The names are of the step's `bounds`.
enum class ItemTest : uint8_t {
  Always,
  /// A reference that is not null.
  IsSet,
  /// A link to the next entry, which in a free one is below -1.
  IsInChain,
  /// The key is neither null nor the array that the entry lies in.
  HasKey,
  /// The key is a dependent handle whose target lives, and the value is its dependent.
  IsLiveHandle,
};

/// A field's name may be dotted, and is empty for the object itself.
struct ItemStep {
  enum class Action : uint8_t {
    /// `field` is the value of an item.
    Item,
    /// `field` has a rule of its own.
    Follow,
    /// The elements of the array in `field` are the values, and those of the one in `key` the keys.
    Elements,
    /// They have a rule of their own.
    FollowElements,
  };

  Action action;
  std::string_view field;
  std::string_view key;
  UsedSlots used = UsedSlots::All;
  ItemTest test = ItemTest::Always;
  std::array<std::string_view, 2> bounds;
};

struct ItemRule {
  /// Without generic arguments. It holds for derived types too.
  std::string_view type;
  std::vector<ItemStep> steps;
  /// Whether it is only a part of a collection.
  bool is_part = false;
  /// Whether items that are KeyValuePairs are to be taken apart.
  bool has_pairs = false;
};

std::span<const ItemRule> item_rules();
/// For any array.
const ItemRule& array_rule();

/// The field in which a cache's entry of this type keeps the user's value. Empty for other types.
std::string_view wrapped_value_field(std::string_view type);

}  // namespace heaproot
