#include "analysis/sets/selection.h"

#include <fmt/format.h>

#include <ranges>

#include "analysis/sets/field_holdings.h"
#include "analysis/sets/object_operands.h"
#include "analysis/sets/pieces.h"
#include "analysis/type_pattern.h"
#include "base/shell.h"

namespace heaproot {
namespace {

Result<ObjectSet> on_stack_of(const LoadedHeap& heap, uint32_t thread) {
  std::vector<NodeId> targets;
  bool is_known = heap.thread_states().thread(thread) != nullptr;
  for (const Root& root : heap.graph.roots) {
    if (root.kind != RootKind::Stack || root.thread_id != thread) continue;
    targets.insert(targets.end(), root.targets.begin(), root.targets.end());
    is_known = true;
  }
  if (!is_known) {
    return fail(ErrorCode::Usage, fmt::format("{} has no managed thread {}", heap.path, thread),
                {{"List the threads.", command_line({"threads", heap.path})}});
  }
  std::ranges::sort(targets);
  return set_of_pieces({&targets, 1});
}

/// A generation may be written in several ways.
Status normalise_generations(Criteria& criteria) {
  for (Filter& filter : criteria.filters) {
    for (Condition& condition : filter | std::views::join) {
      if (condition.operand.text != "@generation") continue;
      const std::string name = generation_named(condition.literal);
      if (name.empty())
        return fail(ErrorCode::Usage,
                    fmt::format("a generation is 0, 1, 2, large, pinned or frozen, not '{}'", condition.literal));
      condition.literal = name;
    }
  }
  return {};
}

/// Spells a value once for each type or owner path, and not for each of millions of objects.
void tally_by_class(const HeapGraph& graph, std::span<const NodeId> members, ObjectOperands& operands, Sieve& sieve) {
  std::unordered_map<uint32_t, ValueGroup> classes;
  // Neighbours are of few classes.
  std::array<std::pair<uint32_t, ValueGroup*>, 64> recent{};
  for (const NodeId node : members) {
    const uint32_t id = operands.class_of(0, node).value_or(0);
    auto& [known, group] = recent[id % recent.size()];
    if (group == nullptr || known != id) {
      known = id;
      group = &classes.try_emplace(id, ValueGroup{.first = node}).first->second;
    }
    group->count += graph.count_of(node);
    group->bytes += graph.sizes[node];
  }
  for (const auto& entry : classes) {
    const ValueGroup& group = entry.second;
    sieve.tally([&](size_t) { return operands.read(0, static_cast<NodeId>(group.first), 0); }, group.first, group.count,
                group.bytes);
  }
}

Status sift(const LoadedHeap& heap, const Criteria& criteria, const ObjectOperands& planned, const Work& work,
            Selection& selection) {
  const HeapGraph& graph = heap.graph;
  std::vector<ObjectOperands> operands(work.threads, planned);
  std::vector<Sieve> sieves(work.threads, Sieve(criteria));
  std::vector<std::vector<NodeId>> passed(piece_count(graph));
  const auto sift_piece = [&](std::span<const NodeId> members, size_t piece, unsigned worker) {
    if (criteria.filters.empty() && planned.class_of(0, members.front())) {
      tally_by_class(graph, members, operands[worker], sieves[worker]);
      return;
    }
    std::vector<Address> addresses(planned.needs_addresses() ? members.size() : 0);
    size_t index = 0;
    if (!addresses.empty()) {
      graph.addresses.for_each(members.front(), members.back() + 1, graph.sizes, [&](NodeId node, Address address) {
        if (node == members[index]) addresses[index++] = address;
      });
    }
    const Sieve::Read read = [&](size_t operand) {
      return operands[worker].read(operand, members[index], addresses.empty() ? 0 : addresses[index]);
    };
    for (index = 0; index < members.size(); ++index) {
      const NodeId node = members[index];
      if (!sieves[worker].passes(read)) continue;
      sieves[worker].tally(read, node, graph.count_of(node), graph.sizes[node]);
      if (!criteria.filters.empty()) passed[piece].push_back(node);
    }
  };
  for_each_piece(graph, selection.members, work, "Reading the objects", sift_piece);
  for (unsigned worker = 1; worker < work.threads; ++worker) {
    operands.front().merge(operands[worker]);
    sieves.front().merge(sieves[worker]);
  }
  HR_CHECK(operands.front().check());
  HR_CHECK(sieves.front().check());
  if (!criteria.filters.empty()) selection.members = set_of_pieces(passed);
  selection.groups = sieves.front().take_groups();
  std::ranges::move(sieves.front().warnings(), std::back_inserter(selection.warnings));
  return {};
}

}  // namespace

std::string SetQuery::key() const {
  return fmt::format("{}\n{}\n{} {} {}\n{}\n{}", type, held_by, thread.value_or(0), with_garbage, show_values,
                     group_by.value_or(""), fmt::join(where, "\n"));
}

ObjectSet instances_where(const LoadedHeap& heap, const std::function<bool(const TypeInfo&)>& chosen, bool with_garbage,
                          const Work& work) {
  std::vector<ObjectSet> sets;
  for (TypeId type = 0; type < heap.graph.types.size(); ++type) {
    if (chosen(heap.graph.types[type])) sets.push_back(heap.instances_of(type));
  }
  // In pairs, since adding each to the whole would copy the whole each time.
  for (; sets.size() > 1; sets.resize((sets.size() + 1) / 2)) {
    for (size_t index = 0; index < sets.size(); index += 2)
      sets[index / 2] = index + 1 < sets.size() ? sets[index] | sets[index + 1] : std::move(sets[index]);
  }
  if (sets.empty()) return {};
  return with_garbage ? std::move(sets.front()) : sets.front() & heap.live_objects(work);
}

Result<Selection> select_objects(const LoadedHeap& heap, const SetQuery& query, const Work& work) {
  HR_TRY(criteria, Criteria::parse(query.where, query.group_by));
  HR_CHECK(normalise_generations(criteria));
  const TypePattern pattern(query.type);
  std::vector<const TypeInfo*> types;
  const auto is_chosen = [&](const TypeInfo& type) {
    return (query.type == "*" || pattern.matches(type.name, type.source_name)) && types.emplace_back(&type) != nullptr;
  };
  Selection selection{.members = instances_where(heap, is_chosen, query.with_garbage, work),
                      .grouping = criteria.grouping};
  if (types.empty()) {
    std::vector<std::string> names;
    for (const TypeInfo& type : heap.graph.types) names.push_back(type.name);
    selection.warnings.push_back(no_type_matches(query.type, names));
  }
  if (query.thread) {
    HR_TRY(on_stack, on_stack_of(heap, *query.thread));
    selection.members = selection.members & on_stack;
  }
  if (!query.held_by.empty()) {
    HR_TRY(field, FieldHoldings::find(heap, query.held_by, "--held-by", work));
    selection.members = field.held_among(selection.members);
  }
  if (criteria.operands().empty()) return selection;
  HR_TRY(planned, ObjectOperands::plan(heap, criteria.operands(), types, query.show_values, work));
  HR_CHECK(sift(heap, criteria, planned, work, selection));
  return selection;
}

}  // namespace heaproot
