#include "analysis/sets/object_operands.h"

#include <fmt/format.h>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// In the order of `Fact`, from its second.
constexpr std::array<std::string_view, 5> kFactNames = {"type", "holder", "generation", "size", "retained"};

bool has_field(const TypeInfo& type, const std::string& name) {
  const auto is_named = [&](const auto& field) {
    const std::string own = source_field_name(field.path);
    return own.substr(0, own.find('.')) == name;
  };
  return !type.is_array &&
         (std::ranges::any_of(type.links, is_named) || std::ranges::any_of(type.value_fields, is_named));
}

Value generation_at(const ProcessDetails& details, Address address) {
  const auto part =
      std::ranges::upper_bound(details.heap, address, {}, [](const HeapPart& one) { return one.range.end; });
  return part == details.heap.end() ? Value() : Value::of_text(std::string(part->generation));
}

}  // namespace

ObjectOperands::Fact ObjectOperands::fact_named(const Operand& operand, std::span<const TypeInfo* const> types) {
  const std::string& name = operand.path.front();
  const bool is_marked = name.starts_with('@');
  const auto* known = std::ranges::find(kFactNames, std::string_view(name).substr(is_marked ? 1 : 0));
  if (operand.path.size() > 1 || known == kFactNames.end()) return Fact::None;
  if (!is_marked && std::ranges::any_of(types, [&](const TypeInfo* type) { return has_field(*type, name); }))
    return Fact::None;
  return static_cast<Fact>(known - kFactNames.begin() + 1);
}

Result<ObjectOperands> ObjectOperands::plan(const LoadedHeap& heap, std::span<const Operand* const> operands,
                                            std::span<const TypeInfo* const> types, bool show_values,
                                            const Work& work) {
  ObjectOperands found(heap, show_values && heap.memory() != nullptr);
  for (const Operand* operand : operands) {
    const Fact fact = fact_named(*operand, types);
    if (fact == Fact::None && operand->path.front().starts_with('@')) {
      return fail(ErrorCode::Usage,
                  fmt::format("there is no {}; there are @{}", operand->text, fmt::join(kFactNames, ", @")));
    }
    std::vector<std::string> path = operand->path;
    // The compiler's closures have a field of this name, which `this.this` reaches.
    if (path.front() == "this") path.erase(path.begin());
    found.planned_.push_back({fact, FieldWalk(std::move(path)), operand->text});
    if (fact == Fact::Retained) found.dominators_ = &heap.dominators(work);
    if (fact == Fact::Holder) {
      found.owners_ = &heap.owners(work);
      found.owner_paths_ = heap.owner_paths(work);
    }
    if (fact != Fact::Generation) continue;
    found.details_ = heap.memory() != nullptr ? heap.details() : nullptr;
    if (found.details_ == nullptr)
      return fail(ErrorCode::Usage, heap.path + " knows no generations; they need the dump or the running process",
                  {collect_dump_hint()});
  }
  return found;
}

bool ObjectOperands::needs_addresses() const {
  return details_ != nullptr || (has_values_ && std::ranges::count(planned_, Fact::None, &Planned::fact) > 0);
}

const std::string& ObjectOperands::holder_of(NodeId node) {
  const auto [known, fresh] = holders_.try_emplace(owner_paths_[node], "(garbage)");
  if (fresh && known->first != kTopPath) {
    const OwnerStep& step = owners_->step_of(owners_->nearest_field(known->first));
    known->second = step.field.empty() ? label_of(step) : step.field.full();
  }
  return known->second;
}

std::optional<Value> ObjectOperands::read(size_t operand, NodeId node, Address address) {
  const HeapGraph& graph = heap_->graph;
  Planned& planned = planned_[operand];
  switch (planned.fact) {
    case Fact::Type: return Value::of_text(graph.type_of(node).source_name);
    case Fact::Holder: return Value::of_text(holder_of(node));
    case Fact::Generation: return generation_at(*details_, address);
    case Fact::Size: return Value::of_count(graph.sizes[node] / std::max(graph.count_of(node), 1U));
    case Fact::Retained: return Value::of_count(dominators_->retained_size(node) / std::max(graph.count_of(node), 1U));
    case Fact::None: break;
  }
  if (!has_values_) return planned.walk.read(graph, node);
  if (!reader_) reader_ = std::make_shared<ValueReader>(*heap_);
  return planned.walk.read(*reader_, reader_->object_at(address));
}

void ObjectOperands::merge(const ObjectOperands& other) {
  for (size_t operand = 0; operand < planned_.size(); ++operand)
    planned_[operand].walk.merge(other.planned_[operand].walk);
}

Status ObjectOperands::check() const {
  for (const Planned& planned : planned_) {
    if (planned.walk.needs_values()) return require_values(*heap_, false, planned.text);
    HR_CHECK(planned.walk.check());
  }
  return {};
}

std::string generation_named(std::string_view typed) {
  const std::string name = ascii_lowercase(typed);
  if (name == "0" || name == "1" || name == "2") return "gen" + name;
  if (name == "loh") return "large";
  if (name == "poh") return "pinned";
  constexpr std::array<std::string_view, 6> kNames = {"gen0", "gen1", "gen2", "large", "pinned", "frozen"};
  return std::ranges::count(kNames, name) > 0 ? name : "";
}

}  // namespace heaproot
