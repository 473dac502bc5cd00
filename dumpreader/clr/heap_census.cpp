#include "dumpreader/clr/heap_census.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/heap_walker.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {
namespace {

constexpr Bytes kChunkSize = 4 * kMiB;

template <typename Word>
class Counter {
 public:
  Counter(ManagedHeap& heap, ObjectIndex* index)
      : walker_(*heap.target.memory, heap.shapes, heap.layout()), index_(index) {}

  void count(const ObjectRun& run) {
    for (Address address = run.range.start; address < run.range.end;) {
      const Address stop = count_chunk({{address, run.range.end}, run.alignment});
      if (stop == address) {
        // A thread that was stopped in the middle of an allocation leaves zeros up to its allocation pointer.
        constexpr Bytes kLargestSmallObject = 85000;
        if (run.range.end - stop < kLargestSmallObject && walker_.is_zero({stop, run.range.end})) return;
        address = walker_.resume_after(stop, run);
        part.unreadable.push_back({stop, address});
      } else {
        address = stop;
      }
    }
  }

  HeapCensus part;

 private:
  [[gnu::flatten]] Address count_chunk(const ObjectRun& rest) {
    HeapChunk chunk{rest};
    const Address enough = rest.range.start + kChunkSize;
    const auto tally = [&](const HeapObject& object) {
      if (object.shape->index >= part.by_shape.size()) part.by_shape.resize(object.shape->index + 1);
      Tally& type = part.by_shape[object.shape->index];
      ++type.count;
      type.bytes += object.size;
      ++chunk.objects;
    };
    if (index_ == nullptr) {
      chunk.run.range.end = walker_.walk(rest, [&](const HeapObject& object) {
        if (!object.shape->is_free) tally(object);
        return true;
      });
    } else {
      ObjectIndex::Writer starts(*index_);
      chunk.run.range.end = walker_.walk(rest, [&](const HeapObject& object) {
        if (object.address >= enough) return false;
        if (object.shape->is_free) return true;
        tally(object);
        starts.add(object.address);
        uint64_t references = object.shape->loader_allocator != 0 ? 1 : 0;
        if (!walker_.for_each_reference(object, [&](size_t, Address target) { references += target != 0 ? 1 : 0; }))
          ++part.cut_objects;
        chunk.references += references;
        return true;
      });
    }
    if (chunk.objects > 0) part.chunks.push_back(chunk);
    return chunk.run.range.end;
  }

  HeapWalker<Word> walker_;
  ObjectIndex* index_;
};

void merge(HeapCensus& census, const HeapCensus& part) {
  for (size_t shape = 0; shape < part.by_shape.size(); ++shape) {
    census.by_shape[shape].count += part.by_shape[shape].count;
    census.by_shape[shape].bytes += part.by_shape[shape].bytes;
    census.objects += part.by_shape[shape].count;
    census.object_bytes += part.by_shape[shape].bytes;
  }
  census.chunks.insert(census.chunks.end(), part.chunks.begin(), part.chunks.end());
  census.unreadable.insert(census.unreadable.end(), part.unreadable.begin(), part.unreadable.end());
  for (const AddressRange range : part.unreadable) census.unreadable_bytes += range.size();
  census.cut_objects += part.cut_objects;
}

}  // namespace

HeapCensus take_census(ManagedHeap& heap, const Work& work, ObjectIndex* index) {
  HeapCensus census;
  with_pointer_type(heap.layout(), [&]<typename Word>(Word) {
    // On the heap and apart, so that threads do not share cache lines.
    std::vector<std::unique_ptr<Counter<Word>>> counters(work.threads);
    work.for_each("Walking the heap", heap.gc.runs.size(), [&](size_t run, unsigned worker) {
      if (!counters[worker]) counters[worker] = std::make_unique<Counter<Word>>(heap, index);
      counters[worker]->count(heap.gc.runs[run]);
    });
    census.by_shape.resize(heap.shapes.all().size());
    for (const auto& counter : counters) {
      if (counter) merge(census, counter->part);
    }
  });
  std::ranges::sort(census.chunks, {}, [](const HeapChunk& chunk) { return chunk.run.range.start; });
  std::ranges::sort(census.unreadable, {}, &AddressRange::start);
  for (const Segment& segment : heap.gc.segments) census.segment_bytes += segment.objects.size();
  census.free_bytes = census.segment_bytes - census.object_bytes - census.unreadable_bytes;
  return census;
}

Warnings HeapCensus::warnings(Os os) const {
  Warnings found;
  if (!unreadable.empty()) {
    found.push_back(
        {"unreadable_heap",
         fmt::format("{} of the {} heap is missing or damaged, in {} from {} on; the objects there are not counted",
                     format_bytes(unreadable_bytes), format_bytes(segment_bytes),
                     format_count(unreadable.size(), "place"), format_address(unreadable.front().start)),
         true,
         {collect_dump_hint(os)}});
  }
  if (cut_objects > 0) {
    found.push_back({"missing_references",
                     fmt::format("the dump lacks part of {}, so what they refer to may have no known holder",
                                 format_count(cut_objects, "object")),
                     true,
                     {collect_dump_hint(os)}});
  }
  return found;
}

}  // namespace heaproot
