// The members of a RuntimeLayout by name, for files and reports: "thread.os_id" is RuntimeLayout::thread.os_id.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "dumpreader/clr/layout.h"

namespace heaproot {

inline constexpr int kHighestMajor = 99;

/// One number, or for a list any number of them. A choice is its index.
using LayoutValue = std::vector<int64_t>;

struct LayoutKey {
  /// What a value may be. The readers rely on it: an alignment of 0, say, would stall the walk.
  enum class Kind : uint8_t { Offset, OffsetOrAbsent, SignedOffset, Size, Alignment, Shift, Byte, Bits, Flag, Scheme };
  using Member = std::variant<int*, unsigned*, uint8_t*, bool*, StaticsScheme*, std::vector<int>*>;

  std::string_view name;
  Member (*member)(RuntimeLayout&);
  Kind kind = Kind::Offset;
  /// Files that users have stored do not have it.
  bool is_optional = false;

  bool is_list() const;
  LayoutValue get(const RuntimeLayout& layout) const;
  /// False, with no change, if the value is not what `requirement` says.
  bool set(RuntimeLayout& layout, const LayoutValue& value) const;
  /// "an offset from 0 to 1048576".
  std::string requirement() const;
};

/// All but the major version and the platform, in the order of layout.h.
std::span<const LayoutKey> layout_keys();
/// Null if there is none.
const LayoutKey* layout_key_named(std::string_view name);

inline unsigned pointer_size_of(Arch arch) { return arch == Arch::X86 || arch == Arch::Arm ? 4 : 8; }

/// "linux-x64-10".
std::string layout_name(const RuntimeLayout& layout);
/// A built-in table. The error lists their names.
Result<const RuntimeLayout*> layout_named(std::string_view name);

/// The keys whose values differ.
std::vector<std::string_view> differing_keys(const RuntimeLayout& one, const RuntimeLayout& other);

}  // namespace heaproot
