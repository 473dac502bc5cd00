#include "traces/survivor_history.h"

#include <algorithm>

#include "base/cursor.h"
#include "traces/runtime_payloads.h"

namespace heaproot::traces {
namespace {

/// A trace that ends with a snapshot goes on for up to a tenth of a second.
constexpr size_t kMostMoments = 32;
constexpr uint32_t kOldGeneration = 2;

/// Of ranges that are sorted and do not overlap.
template <typename Range>
const Range* range_with(const std::vector<Range>& ranges, Address address) {
  const auto next = std::ranges::upper_bound(ranges, address, {}, &Range::start);
  return next != ranges.begin() && address < std::prev(next)->end ? &*std::prev(next) : nullptr;
}

}  // namespace

bool SurvivorHistory::wants(const EventType& type) {
  using enum Meaning;
  const Meaning meaning = type.meaning;
  return AllocationSamples::wants(type) || meaning == GcStart || meaning == GcStop || meaning == GenerationRange ||
         meaning == SurvivingRanges || meaning == MovedRanges;
}

void SurvivorHistory::add(const Event& event) {
  if (AllocationSamples::wants(*event.type)) samples_.add(event);
  if (!follows_objects_) return;
  switch (event.type->meaning) {
    case Meaning::AllocationTick:
    case Meaning::AllocationSampled: return add_sample(event);
    case Meaning::GcStart: return start_collection(event);
    case Meaning::GenerationRange: return add_generation(event);
    case Meaning::SurvivingRanges:
    case Meaning::MovedRanges: return add_survivors(event);
    case Meaning::GcStop: return end_collection(event);
    default: return;
  }
}

void SurvivorHistory::add_sample(const Event& event) {
  const bool is_random = event.type->meaning == Meaning::AllocationSampled;
  const std::optional<AllocationSample> sample = is_random || !has_random_ ? read_allocation(event) : std::nullopt;
  if (!sample || sample->address == 0) return;
  has_random_ = has_random_ || is_random;
  const auto [type, is_new] =
      type_ids_.try_emplace(std::string(as_text(sample->type_name)), static_cast<uint32_t>(type_names_.size()));
  if (is_new) type_names_.push_back(type->first);
  objects_.push_back({sample->address, sample->bytes, type->second, samples_.stack_of(event), is_random});
  if (!sample->large) objects_.back().size = static_cast<uint32_t>(sample->object_size);
}

void SurvivorHistory::start_collection(const Event& event) {
  constexpr uint32_t kBackground = 1;
  Cursor cursor(event.payload);
  RunningCollection collection{.number = cursor.u32(), .depth = cursor.u32()};
  if (cursor.skip(4).u32() != kBackground) {
    foreground_ = std::move(collection);
    if (background_) background_->young.clear();
    return;
  }
  for (const SampledObject& object : objects_) collection.candidates.push_back(object.address);
  std::ranges::sort(collection.candidates);
  background_ = std::move(collection);
}

/// A collection lists the generations as it starts, and again after its survivors.
void SurvivorHistory::add_generation(const Event& event) {
  std::optional<RunningCollection>& running = foreground_ ? foreground_ : background_;
  if (!running || !running->survivors.empty()) return;
  Cursor cursor(event.payload);
  // The heaps of large and of pinned objects are collected with the old generation.
  const uint32_t generation = std::min<uint32_t>(cursor.u8(), kOldGeneration);
  const Address start = cursor.sized(event.pointer_size);
  // The reserved length, since the used one lags behind the latest allocations.
  const Address end = start + cursor.skip(8).u64();
  running->has_generations = true;
  if (!cursor.ok() || end <= start || generation > running->depth) return;
  (foreground_ || generation == kOldGeneration ? running->condemned : running->young).push_back({start, end});
}

void SurvivorHistory::add_survivors(const Event& event) {
  std::optional<RunningCollection>& running = foreground_ ? foreground_ : background_;
  if (!running) return;
  const size_t earlier = running->survivors.size();
  Cursor cursor(event.payload, 10);
  while (cursor.remaining() > 0) {
    const Address start = cursor.sized(event.pointer_size);
    const Address new_start = event.type->meaning == Meaning::MovedRanges ? cursor.sized(event.pointer_size) : start;
    const Address end = start + cursor.u64();
    if (cursor.ok()) running->survivors.push_back({start, end, new_start});
  }
  if (!foreground_ && event.type->meaning == Meaning::SurvivingRanges)
    drop_those_in_gaps(std::span(running->survivors).subspan(earlier));
}

/// A background collection also frees young objects, even ones that were made while it ran, and new ones take their
/// place at once. Its ranges follow each other within a region, so a short gap between two holds nothing live.
void SurvivorHistory::drop_those_in_gaps(std::span<const Survivors> ranges) {
  constexpr Bytes kLongestGap = 256 * kKiB;
  std::vector<AddressRange> gaps;
  for (size_t next = 1; next < ranges.size(); ++next) {
    const AddressRange gap{ranges[next - 1].end, ranges[next].start};
    if (gap.start < gap.end && gap.size() <= kLongestGap) gaps.push_back(gap);
  }
  std::ranges::sort(gaps, {}, &AddressRange::start);
  std::erase_if(objects_, [&](const SampledObject& object) { return range_with(gaps, object.address) != nullptr; });
}

void SurvivorHistory::end_collection(const Event& event) {
  const uint32_t number = Cursor(event.payload).u32();
  const bool is_background = background_ && background_->number == number;
  std::optional<RunningCollection>& running = is_background ? background_ : foreground_;
  if (!running || running->number != number) return;
  ++collections_;
  // A background collection that tells of no survivors has not freed everything.
  if (running->has_generations && (!is_background || !running->survivors.empty())) sweep(*running, is_background);
  if (!running->has_generations && !is_background) {
    follows_objects_ = false;
    objects_ = {};
    earlier_.clear();
  }
  running.reset();
}

void SurvivorHistory::sweep(RunningCollection& collection, bool is_background) {
  if (earlier_.size() == kMostMoments) earlier_.pop_front();
  earlier_.push_back(objects_);
  std::ranges::copy(collection.young, std::back_inserter(collection.condemned));
  std::ranges::sort(collection.condemned, {}, &AddressRange::start);
  std::ranges::sort(collection.survivors, {}, &Survivors::start);
  for (SampledObject& object : objects_) {
    if (range_with(collection.condemned, object.address) == nullptr ||
        (is_background && !std::ranges::binary_search(collection.candidates, object.address)))
      continue;
    const Survivors* range = range_with(collection.survivors, object.address);
    object.address = range != nullptr ? object.address - range->start + range->new_start : 0;
    object.has_survived = true;
  }
  std::erase_if(objects_, [](const SampledObject& object) { return object.address == 0; });
}

std::vector<SurvivorHistory::Moment> SurvivorHistory::moments() const {
  if (!follows_objects_) return {};
  std::vector<Moment> all(earlier_.begin(), earlier_.end());
  all.push_back(objects_);
  for (Moment& moment : all)
    std::erase_if(moment, [&](const SampledObject& object) { return object.is_random != has_random_; });
  return all;
}

}  // namespace heaproot::traces
