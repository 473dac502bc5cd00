#include "analysis/queries/collection_items.h"

#include <fmt/format.h>

#include "analysis/queries/item_reader.h"
#include "analysis/sets/field_holdings.h"
#include "analysis/sets/selection.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/typed_values.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/framework/containers.h"

namespace heaproot {
namespace {

constexpr uint64_t kItemsPerTask = 4096;

/// The items that meet the conditions, in the order asked for.
struct ChosenItems {
  std::vector<uint64_t> indexes;
  std::vector<ValueGroup> groups;
  Warnings warnings;
};

Status find_collection(const LoadedHeap& heap, const Work& work, CollectionItems& answer) {
  const std::string& text = answer.query.collection;
  // "Face" is hexadecimal too, but an address starts with a digit.
  if (const Result<Address> address = parse_address(text);
      address || (!text.empty() && std::isdigit(static_cast<uint8_t>(text[0])) != 0)) {
    HR_TRY(node, address.and_then([&](Address one) { return heap.object_at(one); }));
    answer.collection = node;
    if (is_collection(heap.graph.type_of(node))) return {};
    return fail(
        ErrorCode::Usage,
        fmt::format("{} at {} is no collection that heaproot knows", heap.graph.type_of(node).source_name, text),
        {{"See its fields, one of which may hold its items.", command_line({"object", heap.path, text})}});
  }
  HR_TRY(field, FieldHoldings::find(heap, text, "items", work));
  const ObjectSet all = instances_where(heap, is_collection, false, work);
  const ObjectSet direct = field.targets() & all;
  answer.collections = std::max<size_t>(direct.size(), 1);
  // A field may hold a library's object, which has the collection.
  Bytes most = 0;
  for (const NodeId node : direct.empty() ? field.held_among(all) : direct) {
    const Bytes retained = heap.graph.is_folded(node) ? 0 : heap.dominators(work).retained_size(node);
    if (retained > most) std::tie(most, answer.collection) = std::pair(retained, node);
  }
  if (answer.collection == kNoNode) {
    return fail(ErrorCode::Usage, fmt::format("{} holds no collection that heaproot knows", text),
                {{"See what it holds.", command_line({"objects", heap.path, "--held-by", text})}});
  }
  return {};
}

Result<std::vector<FieldWalk>> plan_walks(const LoadedHeap& heap, const Criteria& criteria, bool show_values) {
  std::vector<FieldWalk> walks;
  for (const Operand* operand : criteria.operands()) {
    if (operand->path.front() != "key" && operand->path.front() != "value")
      return fail(ErrorCode::Usage,
                  fmt::format("an item has a key and a value, so write key, value or value.{}", operand->path.front()));
    HR_CHECK(require_values(heap, show_values, operand->text));
    walks.emplace_back(std::vector(operand->path.begin() + 1, operand->path.end()));
  }
  return walks;
}

Result<ChosenItems> choose_items(const LoadedHeap& heap, const ItemRuns& items, const Criteria& criteria,
                                 const CollectionItems& answer, const Work& work) {
  HR_TRY(planned, plan_walks(heap, criteria, answer.query.show_values));
  const std::vector<const Operand*> operands = criteria.operands();
  std::vector<std::vector<FieldWalk>> walks(work.threads, planned);
  std::vector<Sieve> sieves(work.threads, Sieve(criteria));
  std::vector<ItemReader> readers;
  for (unsigned worker = 0; worker < work.threads; ++worker)
    readers.emplace_back(heap, items, answer.is_delegate, work);
  // Each has what it retains, complemented, and its index.
  std::vector<std::vector<std::pair<Bytes, uint64_t>>> passed(items.size() / kItemsPerTask + 1);
  work.for_each("Reading the items", passed.size(), [&](size_t task, unsigned worker) {
    uint64_t index = task * kItemsPerTask;
    const Sieve::Read read = [&](size_t operand) {
      return readers[worker].follow(index, operands[operand]->path.front() == "key", walks[worker][operand]);
    };
    for (const uint64_t end = std::min(index + kItemsPerTask, items.size()); index < end; ++index) {
      if (!sieves[worker].passes(read)) continue;
      const Bytes retained = criteria.grouping || answer.query.largest_first ? readers[worker].retained_by(index) : 0;
      sieves[worker].tally(read, index, 1, retained);
      passed[task].emplace_back(~retained, index);
    }
  });
  for (unsigned worker = 1; worker < work.threads; ++worker) {
    sieves.front().merge(sieves[worker]);
    for (size_t operand = 0; operand < planned.size(); ++operand) walks.front()[operand].merge(walks[worker][operand]);
  }
  for (const FieldWalk& walk : walks.front()) HR_CHECK(walk.check());
  HR_CHECK(sieves.front().check());
  std::vector<std::pair<Bytes, uint64_t>> all;
  for (const auto& some : passed) all.insert(all.end(), some.begin(), some.end());
  if (answer.query.largest_first) std::ranges::sort(all);
  ChosenItems chosen{.groups = sieves.front().take_groups(), .warnings = sieves.front().warnings()};
  for (const auto& [retained, index] : all) chosen.indexes.push_back(index);
  return chosen;
}

void add_doubts(const LoadedHeap& heap, const ItemRuns& items, CollectionItems& answer) {
  if (items.is_damaged) {
    answer.warnings.push_back({"unreadable_items",
                               "a part of the collection cannot be read, so items may be missing",
                               true,
                               {collect_dump_hint()}});
  }
  if (items.only_references) {
    const bool is_whole = heap.graph.entry_count(answer.collection) == items.size();
    answer.warnings.push_back(
        {"only_references",
         fmt::format(
             "{}, so only keys and values that are objects are listed, in no certain order",
             heap.memory() == nullptr ? heap.path + " holds no values" : "heaproot has no rule for this type's fields"),
         !is_whole, heap.memory() == nullptr ? std::vector{collect_dump_hint()} : std::vector<Hint>()});
  }
  if (answer.collections > 1) {
    answer.warnings.push_back({"several_collections",
                               fmt::format("{} holds {}, and this is the largest", answer.query.collection,
                                           format_count(answer.collections, "such collection")),
                               false});
  }
}

}  // namespace

Result<CollectionItems> list_collection(const std::string& input, const ItemsQuery& query,
                                        const AnalysisOptions& options) {
  const Work& work = options.input.work;
  HR_TRY(criteria, Criteria::parse(query.where, query.group_by));
  HR_TRY(heap, load_heap(input, options));
  CollectionItems answer{.heap = heap, .query = query, .grouping = criteria.grouping, .warnings = heap->warnings};
  HR_CHECK(find_collection(*heap, work, answer));
  const NodeId node = answer.collection;
  if (const DominatorTree& tree = heap->dominators(work); tree.is_live(node))
    answer.retained = tree.retained_size(node);
  HR_TRY(items, heap->recent.get<ItemRuns>(fmt::format("items {}", node),
                                           [&]() -> Result<ItemRuns> { return list_items(*heap, node, work); }));
  answer.is_delegate =
      !items->only_references && container_kind_of(heap->graph.type_of(node)).family == Family::Delegate;
  answer.count = answer.matching = items->size();
  add_doubts(*heap, *items, answer);

  std::shared_ptr<const ChosenItems> chosen;
  if (query.largest_first || !criteria.operands().empty()) {
    const std::string key = fmt::format("chosen {} {} {}\n{}\n{}", node, query.largest_first, query.show_values,
                                        query.group_by.value_or(""), fmt::join(query.where, "\n"));
    HR_TRY(found,
           heap->recent.get<ChosenItems>(key, [&] { return choose_items(*heap, *items, criteria, answer, work); }));
    chosen = found;
    answer.matching = chosen->indexes.size();
    answer.group_count = chosen->groups.size();
    std::ranges::copy(query.page.of(chosen->groups), std::back_inserter(answer.groups));
    answer.warnings.insert(answer.warnings.end(), chosen->warnings.begin(), chosen->warnings.end());
  }
  if (query.group_by) return answer;
  ItemReader reader(*heap, *items, answer.is_delegate, work);
  for (uint64_t rank = query.page.offset; rank < std::min<uint64_t>(query.page.end(), answer.matching); ++rank)
    answer.items.push_back(reader.read(chosen ? chosen->indexes[rank] : rank, query.show_values));
  return answer;
}

}  // namespace heaproot
