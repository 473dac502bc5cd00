#include "dumpreader/clr/native_counts.h"

#include <deque>

namespace heaproot {
namespace {

/// Of each record on the way.
constexpr int kWordsSearched = 24;
constexpr size_t kMostRecordsSearched = 2000;
constexpr int kMostFailedSearches = 64;
constexpr size_t kMostRoutes = 64;
/// From a sync block: its record for interop, a map of wrappers, that map's table, and the wrapper.
constexpr size_t kStepsFromSyncBlock = 4;

/// Above it are a mark, and the references of a host that tracks them, such as WinUI.
constexpr uint64_t kComCountMask = 0x7FFF'FFFF;

}  // namespace

/// `place` is the wrapper, or one of its interfaces. Those lie in aligned groups, each of which starts with a pointer
/// to the wrapper. The alignment differs between versions.
MaybeAddress NativeCounts::wrapper_at(MaybeAddress place, Address handle) {
  if (!place || memory_.pointer(place) == handle) return place;
  for (const Address alignment : {16, 64}) {
    const MaybeAddress wrapper = memory_.pointer(*place & ~(alignment - 1));
    if (memory_.pointer(wrapper) == handle) return wrapper;
  }
  return std::nullopt;
}

std::optional<NativeCounts::Route> NativeCounts::search(Address start, Address handle, size_t depth) {
  const int pointer = static_cast<int>(layout_.pointer_size);
  std::deque<std::pair<Address, Route>> waiting = {{start, {}}};
  for (size_t searched = 0; !waiting.empty() && searched < kMostRecordsSearched; ++searched, waiting.pop_front()) {
    for (int offset = 0; offset < kWordsSearched * pointer; offset += pointer) {
      const Address next = memory_.pointer(waiting.front().first, offset).value_or(0);
      const MaybeAddress first_word = next % pointer == 0 ? memory_.pointer(next) : std::nullopt;
      if (!first_word) continue;
      Route route = waiting.front().second;
      route.push_back(offset);
      if (wrapper_at(next, handle)) return route;
      if (route.size() < depth) waiting.emplace_back(next, std::move(route));
    }
  }
  return std::nullopt;
}

MaybeAddress NativeCounts::wrapper_behind(Address start, Address handle, size_t depth) {
  for (const Route& route : routes_) {
    if (const MaybeAddress wrapper = wrapper_at(memory_.follow(start, route), handle)) return wrapper;
  }
  if (failed_searches_ == kMostFailedSearches) return std::nullopt;
  const std::optional<Route> route = search(start, handle, depth);
  if (!route) {
    ++failed_searches_;
    return std::nullopt;
  }
  if (routes_.size() < kMostRoutes) routes_.push_back(*route);
  return wrapper_at(memory_.follow(start, *route), handle);
}

/// Nothing unless it is a ComCallWrapper. The count of that is in a SimpleComCallWrapper, which points back at it.
std::optional<NativeCount> NativeCounts::count_of_built_in(Address wrapper) {
  constexpr uint32_t kHandleIsWeak = 4;
  const Bytes pointer = layout_.pointer_size;
  const Address simple = layout_.os == Os::Windows ? memory_.element(wrapper, 1).value_or(0) : 0;
  for (Address link = simple; simple != 0 && link < simple + kWordsSearched * pointer; link += pointer) {
    if (memory_.pointer(link) != wrapper) continue;
    const Address flags = link + 5 * pointer;
    const auto count = memory_.value<uint64_t>(align_up(flags + 4, 8));
    if (!count) return NativeCount::Unknown;
    const bool is_weak = (memory_.u32(flags).value_or(0) & kHandleIsWeak) != 0;
    return (*count & kComCountMask) != 0 && !is_weak ? NativeCount::Positive : NativeCount::Zero;
  }
  return std::nullopt;
}

NativeCount NativeCounts::of(const Handle& handle) {
  // From .NET 10 on, and in NativeAOT, ComWrappers' handle is to an object that points at the wrapper.
  const MaybeAddress block = is_native_aot_ ? std::nullopt : sync_blocks_.block_of(handle.target);
  const MaybeAddress wrapper =
      block ? wrapper_behind(*block, handle.slot, kStepsFromSyncBlock) : wrapper_behind(handle.target, handle.slot, 1);
  if (!wrapper) return NativeCount::Unknown;
  if (const std::optional<NativeCount> count = count_of_built_in(*wrapper)) return *count;
  const auto count = memory_.value<uint64_t>(wrapper, 8);
  if (count && (*count & kComCountMask) != 0) return NativeCount::Positive;
  return count && *count >> 32 == 0 ? NativeCount::Zero : NativeCount::Unknown;
}

}  // namespace heaproot
