#include "analysis/queries/object_list.h"

namespace heaproot {
namespace {

/// As many as one picture can show.
constexpr size_t kMostPathsOfSet = 10;
constexpr size_t kMembersBesideGroups = 10;

ObjectList::Holding holding_of(const LoadedHeap& heap, const ObjectSet& set, const Work& work) {
  const std::vector<SetShare> shares = shares_by_path(heap, set, work);
  ObjectList::Holding holding{.retained = retained_together(heap.graph, set, work), .path_count = shares.size()};
  for (const SetShare& share : Page{.limit = kMostPathsOfSet}.of(shares)) {
    holding.paths.push_back({heap.owners(work).steps_to(share.path), share.objects, share.bytes});
    holding.paths.back().steps.push_back(type_step(heap.graph.type_of(share.first).source_name));
  }
  return holding;
}

void add_members(const LoadedHeap& heap, std::span<const NodeId> nodes, const Work& work, ObjectList& list) {
  const DominatorTree& tree = heap.dominators(work);
  std::optional<ValueReader> reader;
  if (list.query.set.show_values && heap.memory() != nullptr) reader.emplace(heap);
  for (const NodeId node : nodes) {
    list.members.push_back({node, tree.is_live(node) ? std::optional(tree.retained_size(node)) : std::nullopt,
                            tree.retained_native()[node]});
    if (!reader) continue;
    const Place place = reader->object_at(heap.graph.address_of(node));
    list.members.back().value = read_value(*reader, place, kInList);
    if (node == nodes.front() && place.type != nullptr) list.fields = reader->lore(*place.type).field_names;
  }
  std::erase_if(list.fields, [](const std::string& name) { return !parse_operand(name); });
}

}  // namespace

Result<ObjectList> list_objects(const std::string& input, const ObjectListQuery& query,
                                const AnalysisOptions& options) {
  HR_CHECK(Criteria::parse(query.set.where, query.set.group_by));
  HR_TRY(heap, load_heap(input, options));
  return list_objects(heap, query, options.input.work);
}

bool is_selected_already(const LoadedHeap& heap, const SetQuery& set) {
  return heap.recent.find("set " + set.key()) != nullptr;
}

Result<ObjectList> list_objects(const std::shared_ptr<LoadedHeap>& heap, const ObjectListQuery& query,
                                const Work& work) {
  HR_TRY(selection,
         heap->recent.get<Selection>("set " + query.set.key(), [&] { return select_objects(*heap, query.set, work); }));
  const ObjectSet& set = selection->members;
  SetQuery ungrouped = query.set;
  ungrouped.group_by.reset();
  HR_TRY(ranking, heap->recent.get<SetRanking>("ranking " + ungrouped.key(),
                                               [&]() -> Result<SetRanking> { return SetRanking(*heap, set, work); }));

  ObjectList list{heap, query, selection, ranking->objects, ranking->bytes};
  const Page page = query.set.group_by ? Page{.limit = std::min(kMembersBesideGroups, query.page.limit)} : query.page;
  add_members(*heap, ranking->page(*heap, set, page, work), work, list);
  if (const std::string key = "holding " + ungrouped.key(); !query.in_a_hurry || heap->recent.find(key)) {
    HR_TRY(holding, heap->recent.get<ObjectList::Holding>(
                        key, [&]() -> Result<ObjectList::Holding> { return holding_of(*heap, set, work); }));
    list.holding = holding;
  }
  list.warnings = heap->warnings;
  list.warnings.insert(list.warnings.end(), selection->warnings.begin(), selection->warnings.end());
  if (heap->graph.sampling)
    list.warnings.push_back(
        {"sampled",
         heap->path + " is a sample, so a row may stand for many objects, and what the set retains is an estimate",
         false});
  if (query.set.show_values && heap->memory() == nullptr)
    list.warnings.push_back(
        {"no_values", heap->path + " holds no values; they need the dump or the running process", false});
  return list;
}

}  // namespace heaproot
