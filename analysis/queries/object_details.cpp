#include "analysis/queries/object_details.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "analysis/heaps/heap_lookup.h"
#include "analysis/values/value_text.h"
#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// How much of a value is read: a line's worth in a list, and a screen's worth for the object that was asked about.
constexpr size_t kCharactersInList = 80;
constexpr size_t kCharactersAlone = 4096;
/// The room that an array's element takes when it is written out.
constexpr size_t kCharactersPerElement = 8;
constexpr size_t kMostStructs = 1000;

class ObjectReader {
 public:
  ObjectReader(const HeapGraph& graph, const DominatorTree& tree, const ObjectValues* values, ValueReader* reader,
               NodeId node)
      : graph_(graph), tree_(tree), values_(values), reader_(reader), node_(node), type_(graph.type_of(node)) {}

  ObjectDetails::Object without_contents(NodeId node) const {
    return {node, tree_.is_live(node) ? std::optional(tree_.retained_size(node)) : std::nullopt, std::nullopt,
            tree_.retained_native()[node]};
  }

  ObjectDetails::Object with_contents(NodeId node, size_t most_characters) const {
    ObjectDetails::Object object = without_contents(node);
    if (values_ != nullptr)
      object.contents = values_->contents(node, most_characters, most_characters / kCharactersPerElement);
    if (values_ != nullptr && !object.contents)
      object.value = read_value(*reader_, reader_->object_at(graph_.address_of(node)), kInList);
    return object;
  }

  std::optional<ObjectDetails::Dominator> dominator() const {
    if (!tree_.is_live(node_)) return std::nullopt;
    const NodeId parent = tree_.parent(node_);
    if (tree_.is_object(parent)) return ObjectDetails::Dominator{.object = parent};
    if (parent == tree_.top()) return ObjectDetails::Dominator{};
    return ObjectDetails::Dominator{.root = step_of(graph_.roots[tree_.root_index(parent)])};
  }

  std::optional<uint64_t> length() const {
    if (!type_.is_array || type_.element_size == 0) return std::nullopt;
    return (graph_.sizes[node_] - type_.base_size) / type_.element_size;
  }

  std::vector<ObjectDetails::ReferenceField> reference_fields() const {
    std::vector<ObjectDetails::ReferenceField> fields;
    const auto edges = std::views::iota(graph_.first_edge[node_], graph_.first_edge[node_ + 1]);
    for (size_t label = 0; label < type_.links.size(); ++label) {
      if (type_.links[label].kind != LinkKind::Field) continue;
      fields.push_back({source_field_name(type_.links[label].path)});
      const auto found = std::ranges::find(edges, label, [&](EdgeId edge) { return graph_.labels[edge]; });
      if (found != edges.end()) fields.back().target = with_contents(graph_.targets[*found], kCharactersInList);
    }
    return fields;
  }

  std::vector<ObjectDetails::ScalarField> scalar_fields() const {
    std::vector<ObjectDetails::ScalarField> fields;
    for (const ValueField& field : type_.value_fields) {
      fields.push_back({source_field_name(field.path), field.type,
                        values_ != nullptr ? values_->field(node_, field) : std::nullopt});
    }
    return fields;
  }

  std::vector<ObjectDetails::SpeltField> spelt_fields() const {
    if (reader_ == nullptr) return {};
    const Place object = reader_->object_at(graph_.address_of(node_));
    if (!object.is(ValueType::Kind::Class) && !object.is(ValueType::Kind::Struct)) return {};
    std::vector<ObjectDetails::SpeltField> fields;
    std::vector<std::pair<std::string, Place>> owners = {{"", object}};
    for (size_t next = 0; next < std::min(owners.size(), kMostStructs); ++next) {
      const auto [prefix, owner] = owners[next];
      for (const auto& [name, offset, type, row] : owner.type->fields) {
        const bool is_struct = type->kind == ValueType::Kind::Struct;
        if (!is_struct && type->kind != ValueType::Kind::Enum && type->primitive != "Char") continue;
        const Place place = reader_->open({owner.data + offset, type});
        Value value = read_value(*reader_, place, {kCharactersAlone, true});
        // One that does not fit on a line is shown field by field.
        if (is_struct && reader_->lore(*type).spelling == nullptr && value.text.size() > kCharactersInList) {
          owners.emplace_back(prefix + source_field_name(name) + ".", place);
        } else {
          fields.push_back({prefix + source_field_name(name), type->name, std::move(value)});
        }
      }
    }
    return fields;
  }

  ObjectDetails::Neighbours references(Page page) const {
    const std::span<const NodeId> targets = graph_.references(node_);
    ObjectDetails::Neighbours found{.total = targets.size(), .offset = page.offset};
    for (const NodeId& target : page.of(targets)) {
      const auto edge = static_cast<EdgeId>(&target - graph_.targets.data());
      found.page.push_back({with_contents(target, kCharactersInList), step_of(graph_.link_of(node_, edge))});
    }
    return found;
  }

  ObjectDetails::Neighbours referrers(const HeapLookup::Referrers& listed, Page page) const {
    ObjectDetails::Neighbours found{.total = listed.total, .offset = page.offset};
    for (const auto [holder, edge] : listed.page)
      found.page.push_back({without_contents(holder), step_of(graph_.link_of(holder, edge))});
    return found;
  }

  /// The other objects that `dominator`, `reference_fields` and `references` look at.
  std::vector<NodeId> neighbours(Page page) const {
    const std::span<const NodeId> targets = graph_.references(node_);
    const std::span<const NodeId> listed = page.of(targets);
    std::vector<NodeId> nodes(listed.begin(), listed.end());
    nodes.push_back(tree_.parent(node_));
    for (EdgeId edge = graph_.first_edge[node_]; edge < graph_.first_edge[node_ + 1]; ++edge) {
      if (graph_.link_of(node_, edge).kind == LinkKind::Field) nodes.push_back(graph_.targets[edge]);
    }
    return nodes;
  }

  std::vector<PathStep> roots() const {
    std::vector<PathStep> steps;
    for (const Root& root : graph_.roots) {
      if (std::ranges::find(root.targets, node_) != root.targets.end()) steps.push_back(step_of(root, node_));
    }
    return steps;
  }

 private:
  const HeapGraph& graph_;
  const DominatorTree& tree_;
  const ObjectValues* values_;
  /// It is there whenever `values_` is.
  ValueReader* reader_;
  NodeId node_;
  const TypeInfo& type_;
};

}  // namespace

Result<ObjectDetails> describe_object(const std::string& input, const ObjectQuery& query,
                                      const AnalysisOptions& options) {
  HR_TRY(lookup, open_lookup(input, options));
  HR_TRY(node, lookup->object_at(query.address));
  const std::shared_ptr<LoadedHeap>& heap = lookup->heap;
  std::optional<ObjectValues> values;
  if (query.show_values) {
    if (heap->memory() == nullptr)
      return fail(ErrorCode::Usage, input + " holds no values; --show-values needs the dump or the running process");
    values.emplace(heap->graph, *heap->memory());
  }
  std::optional<ValueReader> typed;
  if (values) typed.emplace(*heap);
  const ObjectReader reader(heap->graph, lookup->dominators(), values ? &*values : nullptr, typed ? &*typed : nullptr,
                            node);
  HR_CHECK(lookup->fetch(reader.neighbours(query.references)));
  HR_TRY(referrers, lookup->referrers(node, query.referrers));
  ObjectDetails details{.heap = heap,
                        .has_values = query.show_values,
                        .object = reader.with_contents(node, kCharactersAlone),
                        .dominator = reader.dominator(),
                        .length = reader.length(),
                        .entries = heap->graph.entry_count(node),
                        .reference_fields = reader.reference_fields(),
                        .scalar_fields = reader.scalar_fields(),
                        .spelt_fields = reader.spelt_fields(),
                        .references = reader.references(query.references),
                        .referrers = reader.referrers(referrers, query.referrers),
                        .roots = reader.roots(),
                        .warnings = heap->warnings,
                        .index_hint = lookup->index_hint()};
  if (const Address start = heap->graph.address_of(node); start != query.address) {
    details.warnings.push_back(
        {"interior_address",
         fmt::format("{} lies inside the object at {}", format_address(query.address), format_address(start)), false});
  }
  return details;
}

}  // namespace heaproot
