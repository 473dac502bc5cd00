#include "heapgraph/object_set.h"

#include <roaring/roaring.h>

#include <algorithm>
#include <new>

#include "base/memory_need.h"

namespace heaproot {
namespace {

/// CRoaring keeps each block of 65,536 ids in a container of its own, and has an index of the containers.
constexpr NodeId kLastIdInContainer = 0xFFFF;
/// Adding to one container may grow an array to 8 KiB and then convert it to a bitmap of 8 KiB.
constexpr Bytes kContainerGrowth = 32 * kKiB;
/// The headers of a container and its entry in an index that has just doubled.
constexpr Bytes kContainerOverhead = 96;

roaring_bitmap_t* as_roaring(void* bitmap) { return static_cast<roaring_bitmap_t*>(bitmap); }

Bytes overhead_of(const roaring_bitmap_t* bitmap) { return kContainerOverhead * bitmap->high_low_container.size; }
Bytes footprint_of(const roaring_bitmap_t* bitmap) {
  return roaring_bitmap_portable_size_in_bytes(bitmap) + overhead_of(bitmap);
}

/// CRoaring 0.2 crashes when an allocation fails. So before each call that allocates, this takes and returns as much as
/// the call can need, and throws std::bad_alloc if that fails. Another thread could still take the memory in between.
void prove_memory_for_roaring(Bytes bytes) {
  bytes += kContainerGrowth;
  require_memory(bytes);
  // Volatile, or the compiler would drop the pair.
  void* volatile block = ::operator new(bytes);
  ::operator delete(block);
}

using SetOperation = roaring_bitmap_t* (*)(const roaring_bitmap_t*, const roaring_bitmap_t*);

roaring_bitmap_t* combine_bitmaps(SetOperation operation, void* left, void* right) {
  // Twice, because an array container of the result can have room to spare.
  prove_memory_for_roaring(2 * (footprint_of(as_roaring(left)) + footprint_of(as_roaring(right))));
  return operation(as_roaring(left), as_roaring(right));
}

}  // namespace

void ObjectSet::FreeBitmap::operator()(void* bitmap) const { roaring_bitmap_free(as_roaring(bitmap)); }

ObjectSet ObjectSet::adopt(void* bitmap) {
  if (bitmap == nullptr) throw std::bad_alloc();
  ObjectSet set;
  set.bitmap_.reset(bitmap);
  return set;
}

ObjectSet::ObjectSet(const Bitset& marks) {
  constexpr size_t kWordsInContainer = (kLastIdInContainer + 1) / 64;
  const std::span<const uint64_t> words = marks.words();
  std::vector<NodeId> batch;
  for (size_t word = 0; word < words.size(); ++word) {
    for_each_bit(words[word], static_cast<NodeId>(word * 64), [&](NodeId node) { batch.push_back(node); });
    if ((word + 1) % kWordsInContainer != 0 && word + 1 < words.size()) continue;
    add_sorted(batch);
    batch.clear();
  }
}

ObjectSet::ObjectSet(const ObjectSet& other) {
  if (other.empty()) return;
  prove_memory_for_roaring(2 * footprint_of(as_roaring(other.bitmap_.get())));
  *this = adopt(roaring_bitmap_copy(as_roaring(other.bitmap_.get())));
}

void ObjectSet::add(NodeId node) { add_sorted({&node, 1}); }

void ObjectSet::add_sorted(std::span<const NodeId> nodes) {
  if (nodes.empty()) return;
  if (!bitmap_) *this = adopt(roaring_bitmap_create());
  // A container at a time, which bounds what one call allocates.
  while (!nodes.empty()) {
    const size_t count = std::ranges::upper_bound(nodes, nodes.front() | kLastIdInContainer) - nodes.begin();
    prove_memory_for_roaring(overhead_of(as_roaring(bitmap_.get())));
    roaring_bitmap_add_many(as_roaring(bitmap_.get()), count, nodes.data());
    nodes = nodes.subspan(count);
  }
}

bool ObjectSet::contains(NodeId node) const {
  // Not roaring_bitmap_contains: it is a C inline function, and on Windows its C++ copy clashes with the library's.
  return bitmap_ && roaring_bitmap_contains_range(as_roaring(bitmap_.get()), node, uint64_t{node} + 1);
}

bool ObjectSet::empty() const { return !bitmap_ || roaring_bitmap_is_empty(as_roaring(bitmap_.get())); }

uint64_t ObjectSet::size() const { return empty() ? 0 : roaring_bitmap_get_cardinality(as_roaring(bitmap_.get())); }

uint64_t ObjectSet::rank(NodeId node) const {
  return empty() || node == 0 ? 0 : roaring_bitmap_rank(as_roaring(bitmap_.get()), node - 1);
}

ObjectSet ObjectSet::operator|(const ObjectSet& other) const {
  if (empty() || other.empty()) return empty() ? other : *this;
  return adopt(combine_bitmaps(roaring_bitmap_or, bitmap_.get(), other.bitmap_.get()));
}

ObjectSet ObjectSet::operator&(const ObjectSet& other) const {
  if (empty() || other.empty()) return {};
  return adopt(combine_bitmaps(roaring_bitmap_and, bitmap_.get(), other.bitmap_.get()));
}

ObjectSet ObjectSet::operator-(const ObjectSet& other) const {
  if (empty() || other.empty()) return *this;
  return adopt(combine_bitmaps(roaring_bitmap_andnot, bitmap_.get(), other.bitmap_.get()));
}

bool ObjectSet::operator==(const ObjectSet& other) const {
  if (empty() || other.empty()) return empty() == other.empty();
  return roaring_bitmap_equals(as_roaring(bitmap_.get()), as_roaring(other.bitmap_.get()));
}

std::vector<NodeId> ObjectSet::to_vector() const {
  std::vector<NodeId> nodes(size());
  if (!nodes.empty()) roaring_bitmap_to_uint32_array(as_roaring(bitmap_.get()), nodes.data());
  return nodes;
}

std::vector<NodeId> ObjectSet::between(NodeId first, NodeId end) const {
  std::vector<NodeId> nodes(rank(end) - rank(first));
  if (!nodes.empty()) read_from(first, nodes);
  return nodes;
}

size_t ObjectSet::read_from(NodeId first, std::span<NodeId> out) const {
  if (empty()) return 0;
  roaring_uint32_iterator_t members;
  roaring_init_iterator(as_roaring(bitmap_.get()), &members);
  if (!roaring_move_uint32_iterator_equalorlarger(&members, first)) return 0;
  return roaring_read_uint32_iterator(&members, out.data(), static_cast<uint32_t>(out.size()));
}

}  // namespace heaproot
