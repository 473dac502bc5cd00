#include "analysis/values/item_list.h"

#include <unordered_set>

#include "heapgraph/framework/containers.h"
#include "heapgraph/names.h"
#include "heapgraph/process_details.h"

namespace heaproot {
namespace {

constexpr uint64_t kPartsBetweenReports = 1 << 14;

/// `count` elements from `start`, which go on at the array's start when they reach its end.
struct UsedRange {
  uint64_t start = 0;
  uint64_t count = 0;
};

std::optional<UsedRange> used_range(ValueReader& reader, const Place& owner, const ItemStep& step, uint64_t length) {
  if (step.used == UsedSlots::All || length == 0) return UsedRange{0, length};
  const std::optional<uint64_t> first = reader.bits_at(owner, step.bounds[0]);
  const std::optional<uint64_t> second = step.bounds[1].empty() ? 0 : reader.bits_at(owner, step.bounds[1]);
  if (!first || !second) return std::nullopt;
  UsedRange range{*first % length, *second};
  if (step.bounds[1].empty()) range = {0, *first};
  if (step.used == UsedSlots::RingToTail) range.count = (*second + length - range.start) % length;
  if (step.used == UsedSlots::FullRingToTail) range.count = static_cast<uint32_t>(*second - *first) % (2 * length);
  range.count = std::min(range.count, length);
  return range;
}

/// Takes the steps of the catalogue's rules, with a stack of its own, since a chain may have millions of links.
class RuleFollower {
 public:
  RuleFollower(const LoadedHeap& heap, const Work& work) : reader_(heap), work_(work) {}

  /// Nothing if no step of the type's rule fits this runtime.
  std::optional<ItemRuns> run(Address collection) {
    const Place whole = reader_.object_at(collection);
    const TypeLore* lore = whole.type != nullptr ? &reader_.lore(*whole.type) : nullptr;
    const auto fits = [&](const ItemStep& step) {
      return step.field.empty() ||
             (reader_.field_at(whole, step.field) && (step.key.empty() || reader_.field_at(whole, step.key)));
    };
    if (lore == nullptr || lore->item_rule == nullptr || std::ranges::none_of(lore->item_rule->steps, fits))
      return std::nullopt;
    items_.has_pairs = lore->item_rule->has_pairs;
    enter(whole, 0);
    for (uint64_t parts = 1; !frames_.empty(); ++parts) {
      if (parts % kPartsBetweenReports == 0) work_.report("Listing the items", share_done_);
      advance();
    }
    if (lore->is_delegate && items_.size() == 0) items_.add({.value = Slot::holding(collection)});
    return std::move(items_);
  }

 private:
  struct Frame {
    Place place;
    /// Those that are left. With none, `place` is an array whose elements in `range` are left.
    std::span<const ItemStep> steps;
    UsedRange range;
    /// The length of that array, or the address of the one that `place` lies in.
    uint64_t length = 0;
    Address array = 0;
  };

  void enter(const Place& place, Address array) {
    if (place.is_null() || (place.object != 0 && !seen_.insert(place.object).second)) return;
    const ItemRule* rule = place.type != nullptr ? reader_.lore(*place.type).item_rule : nullptr;
    if (rule == nullptr) {
      items_.is_damaged = true;
    } else {
      frames_.push_back({.place = place, .steps = rule->steps, .array = array});
    }
  }

  void advance() {
    Frame& top = frames_.back();
    const Frame frame = top;
    if (frame.steps.empty()) {
      ++top.range.start;
      if (frames_.size() == 1) share_done_ = static_cast<double>(frame.range.start) / static_cast<double>(frame.length);
      const Place element = reader_.open(reader_.element(frame.place, frame.range.start % frame.length));
      if (--top.range.count == 0 || element.type == nullptr) frames_.pop_back();
      enter(element, frame.place.object);
      return;
    }
    top.steps = top.steps.subspan(1);
    if (top.steps.empty()) frames_.pop_back();
    take(frame, frame.steps.front());
  }

  Slot slot_of(const Place& place, std::string_view path) {
    return path.empty() ? Slot() : reader_.field_at(place, path).value_or(Slot());
  }

  void take(const Frame& frame, const ItemStep& step) {
    const Slot slot = slot_of(frame.place, step.field);
    if (step.action == ItemStep::Action::Item) {
      add_item(frame, step, {slot_of(frame.place, step.key), slot});
    } else if (step.field.empty()) {
      take_array(frame.place, step, frame.place);
    } else if (slot.type != nullptr && step.action == ItemStep::Action::Follow) {
      enter(reader_.open(slot), 0);
    } else if (slot.type != nullptr) {
      take_array(frame.place, step, reader_.open(slot));
    }
  }

  void add_item(const Frame& frame, const ItemStep& step, ItemSlots item) {
    bool is_item = true;
    if (step.test == ItemTest::IsSet) is_item = reader_.target_of(slot_of(frame.place, step.bounds[0])) != 0;
    if (step.test == ItemTest::HasKey)
      is_item = reader_.target_of(item.key) != 0 && reader_.target_of(item.key) != frame.array;
    if (step.test == ItemTest::IsInChain || step.test == ItemTest::IsLiveHandle) {
      const std::optional<uint64_t> bits = reader_.bits_at(frame.place, step.bounds[0]);
      items_.is_damaged = items_.is_damaged || !bits;
      if (bits && step.test == ItemTest::IsLiveHandle) item = item_of_handle(*bits);
      is_item = bits && (step.test == ItemTest::IsInChain ? static_cast<int32_t>(*bits) >= -1 : item.key.address != 0);
    }
    if (is_item) items_.add(item);
  }

  ItemSlots item_of_handle(Address handle) {
    if (details_ == nullptr) details_ = reader_.heap.details();
    const auto found = std::ranges::lower_bound(details_->dependents, std::pair(handle, Address{0}));
    const bool has_value = found != details_->dependents.end() && found->first == handle;
    return {Slot::holding(reader_.memory.pointer(handle).value_or(0)), Slot::holding(has_value ? found->second : 0)};
  }

  void take_array(const Place& owner, const ItemStep& step, const Place& array) {
    if (array.type != nullptr && !array.is(ValueType::Kind::Array)) return;
    const Place keys = reader_.open(slot_of(owner, step.key));
    const bool has_keys = keys.is(ValueType::Kind::Array);
    const std::optional<uint32_t> length = reader_.length(array);
    const auto range = length ? used_range(reader_, owner, step, *length) : std::nullopt;
    // A damaged length must not make billions of items.
    const auto is_in_graph = [&](const Place& place) {
      const NodeId node = reader_.heap.graph.node_at(place.object);
      return node != kNoNode && range->count * place.type->element_size <= reader_.heap.graph.sizes[node];
    };
    if (!length || !range || !is_in_graph(array) || (has_keys && !is_in_graph(keys))) {
      items_.is_damaged = true;
      return;
    }
    if (range->count == 0) return;
    const auto add_run = [&](uint64_t start, uint64_t count, int64_t direction) {
      items_.add_run({has_keys ? reader_.element(keys, start) : Slot(), reader_.element(array, start)}, count,
                     has_keys ? direction * keys.type->element_size : 0, direction * array.type->element_size);
    };
    const uint64_t before_end = std::min(range->count, *length - range->start);
    if (step.action == ItemStep::Action::FollowElements) {
      frames_.push_back({.place = array, .range = *range, .length = *length});
    } else if (step.used == UsedSlots::FirstReversed) {
      add_run(range->count - 1, range->count, -1);
    } else {
      add_run(range->start, before_end, 1);
      add_run(0, range->count - before_end, 1);
    }
  }

  ValueReader reader_;
  const Work& work_;
  const ProcessDetails* details_ = nullptr;
  std::vector<Frame> frames_;
  std::unordered_set<Address> seen_;
  double share_done_ = 0;
  ItemRuns items_;
};

/// Goes through a container's private structure, and takes the references that leave it.
class GraphLister {
 public:
  explicit GraphLister(const HeapGraph& graph) : graph_(graph) {}

  ItemRuns run(NodeId collection) {
    items_.only_references = true;
    family_ = lore_of(collection).kind.family;
    seen_.insert(collection);
    for (std::vector<NodeId> pending = {collection}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      const auto first_new = std::ssize(pending);
      take(node, pending);
      std::reverse(pending.begin() + first_new, pending.end());
    }
    return std::move(items_);
  }

 private:
  struct Lore {
    ContainerKind kind;
    /// By label. None for private structure.
    std::vector<StepRole> roles;
  };

  const Lore& lore_of(NodeId node) {
    const auto [known, fresh] = lore_.try_emplace(graph_.node_types[node]);
    if (!fresh) return known->second;
    known->second.kind = container_kind_of(graph_.type_of(node));
    for (const Link& link : graph_.type_of(node).links)
      known->second.roles.push_back(content_step(known->second.kind.family, link).value_or(PathStep()).role);
    return known->second;
  }

  void take(NodeId node, std::vector<NodeId>& pending) {
    const Lore& lore = lore_of(node);
    ItemSlots item;
    const auto finish_item = [&] {
      if (item.key.type != nullptr || item.value.type != nullptr) items_.add(std::exchange(item, {}));
    };
    for (EdgeId edge = graph_.first_edge[node]; edge < graph_.first_edge[node + 1]; ++edge) {
      const NodeId target = graph_.targets[edge];
      const StepRole role = lore.roles[graph_.labels[edge]];
      if (graph_.is_folded(target) || target == node || role == StepRole::CapturedContext) continue;
      // The references of one entry come in the order of their labels.
      if (edge > graph_.first_edge[node] && graph_.labels[edge] <= graph_.labels[edge - 1]) finish_item();
      const Family family = lore_of(target).kind.family;
      const bool is_structure = role == StepRole::None ||
                                (family == family_ && lore_of(target).kind.is_part && !lore_of(target).kind.is_leaf);
      if (!is_structure) {
        Slot& slot = role == StepRole::Key || role == StepRole::Callback ? item.key : item.value;
        if (slot.type != nullptr) finish_item();
        slot = Slot::holding(graph_.address_of(target));
      } else if ((family == family_ || known_family(family).is_building_block) && seen_.insert(target).second) {
        pending.push_back(target);
      }
    }
    finish_item();
  }

  const HeapGraph& graph_;
  Family family_ = Family::None;
  std::unordered_map<TypeId, Lore> lore_;
  std::unordered_set<NodeId> seen_;
  ItemRuns items_;
};

}  // namespace

ItemSlots ItemRuns::Run::at(uint64_t index) const {
  ItemSlots item = first;
  item.key.address += (index - first_index) * key_stride;
  item.value.address += (index - first_index) * value_stride;
  return item;
}

ItemSlots ItemRuns::operator[](uint64_t index) const {
  return std::prev(std::ranges::upper_bound(runs_, index, {}, &Run::first_index))->at(index);
}

void ItemRuns::add(const ItemSlots& item) {
  if (Run* last = runs_.empty() ? nullptr : &runs_.back();
      last != nullptr && last->first.key.type == item.key.type && last->first.value.type == item.value.type) {
    if (size_ - last->first_index == 1) {
      last->key_stride = static_cast<int64_t>(item.key.address - last->first.key.address);
      last->value_stride = static_cast<int64_t>(item.value.address - last->first.value.address);
    }
    if (const ItemSlots next = last->at(size_);
        next.key.address == item.key.address && next.value.address == item.value.address) {
      ++size_;
      return;
    }
  }
  add_run(item, 1, 0, 0);
}

void ItemRuns::add_run(const ItemSlots& first, uint64_t count, int64_t key_stride, int64_t value_stride) {
  if (count > 0) runs_.push_back({std::exchange(size_, size_ + count), first, key_stride, value_stride});
}

bool is_collection(const TypeInfo& type) {
  const auto rule = std::ranges::find(item_rules(), without_arguments(type.name), &ItemRule::type);
  if (rule != item_rules().end()) return !rule->is_part;
  const ContainerKind kind = container_kind_of(type);
  return type.is_array || (kind.family != Family::None && !kind.is_part);
}

ItemRuns list_items(const LoadedHeap& heap, NodeId collection, const Work& work) {
  std::optional<ItemRuns> items;
  if (heap.memory() != nullptr) items = RuleFollower(heap, work).run(heap.graph.address_of(collection));
  return items ? std::move(*items) : GraphLister(heap.graph).run(collection);
}

}  // namespace heaproot
