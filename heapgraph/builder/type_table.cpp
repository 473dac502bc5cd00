#include "heapgraph/builder/type_table.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"
#include "heapgraph/origin/classifier.h"

namespace heaproot {
namespace {

constexpr size_t kMostBaseTypes = 64;
constexpr int kDeepestArray = 32;

/// The type of an array's innermost elements, or the type itself.
std::optional<MethodTable> innermost_type(ManagedHeap& heap, Address method_table) {
  auto type = heap.types.read(method_table);
  for (int depth = 0; type && type->is_array() && depth < kDeepestArray; ++depth) {
    type = heap.types.read(heap.types.element_type(*type).value_or(0));
  }
  return type;
}

/// Libraries go by their names here, so that a link is the same whatever other evidence an input has.
bool declares_own_fields(std::span<const AssemblyOrigin> assemblies, const std::string& name) {
  if (!is_framework_name(name)) return !name.empty();
  const AssemblyOrigin* assembly = find_assembly(assemblies, name);
  return assembly != nullptr && assembly->origin == Origin::Application;
}

Link link_for(ManagedHeap& heap, std::span<const AssemblyOrigin> assemblies, const InstanceField& field,
              LinkKind kind) {
  // A local of an async method is a field of a struct inside the framework's box. The inner name is the useful one.
  const auto own = std::ranges::find_if(field.declarations, [&](const auto& declaration) {
    return declares_own_fields(assemblies, assembly_name_of(heap, declaration.first)) ||
           is_async_method(heap.names.source_name(declaration.first));
  });
  const auto chosen = own != field.declarations.end() ? *own : field.declarations.front();
  return {.kind = kind,
          .path = printable(field.path),
          .declaring_type = printable(heap.names.source_name(chosen.first)),
          .field = printable(field.path.substr(chosen.second)),
          .is_readonly = kind == LinkKind::Field && field.is_readonly,
          .assembly = assembly_name_of(heap, chosen.first)};
}

void add_links(ManagedHeap& heap, std::span<const AssemblyOrigin> assemblies, const TypeShape& shape,
               const MethodTable& type, TypeInfo& info, NodeRecipe& recipe) {
  const LinkKind kind = shape.is_array ? LinkKind::Element : LinkKind::Field;
  const auto owner = shape.is_array ? heap.types.read(heap.types.element_type(type).value_or(0)) : type;
  std::span<const InstanceField> fields;
  if (owner && (!shape.is_array || owner->is_value_type())) fields = heap.fields.of(owner->address);
  const uint32_t first_field = shape.is_array ? 0 : heap.layout().pointer_size;

  const InstanceField* previous = nullptr;
  for (const uint32_t offset : shape.reference_offsets) {
    // The last field at or before the reference: itself, or an inline array or unknown struct that holds it.
    const auto after = std::ranges::upper_bound(fields, offset - first_field, {}, &InstanceField::offset);
    const InstanceField* field = after == fields.begin() ? nullptr : &*std::prev(after);
    if (recipe.labels.empty() || field != previous) {
      recipe.labels.push_back(add_link(info, field != nullptr ? link_for(heap, assemblies, *field, kind) : Link{kind}));
    } else {
      recipe.labels.push_back(recipe.labels.back());
    }
    previous = field;
  }
  if (shape.loader_allocator != 0) recipe.loader_allocator_label = add_link(info, {LinkKind::LoaderAllocator});
}

void add_value_fields(ManagedHeap& heap, const TypeShape& shape, TypeInfo& info) {
  if (shape.component_size != 0) return;
  for (const InstanceField& field : heap.fields.of(shape.method_table)) {
    const uint32_t offset = field.offset + heap.layout().pointer_size;
    if (std::ranges::binary_search(shape.reference_offsets, offset)) continue;
    std::string_view type = primitive_name(field.element_type);
    if (type.empty()) type = field.element_type == ElementType::ValueType ? "struct" : "pointer";
    info.value_fields.push_back({printable(field.path), std::string(type), offset});
  }
}

TypeInfo describe(ManagedHeap& heap, std::span<const AssemblyOrigin> assemblies, const TypeShape& shape,
                  NodeRecipe& recipe) {
  TypeInfo info{.name = printable(heap.names.of(shape.method_table)),
                .source_name = printable(heap.names.source_name(shape.method_table)),
                .is_array = shape.is_array,
                .base_size = shape.base_size,
                .element_size = shape.component_size};
  const MethodTable type = heap.types.read(shape.method_table).value_or(MethodTable{});
  if (const auto inner = innermost_type(heap, type.address)) {
    const Assembly& assembly = heap.names.assembly_of(*inner);
    info.assembly = printable(assembly.name);
    info.is_emitted = assembly.is_emitted;
  }
  for (auto base = heap.types.read(type.parent); base && base->parent != 0 && info.base_types.size() < kMostBaseTypes;
       base = heap.types.read(base->parent)) {
    info.base_types.push_back(printable(heap.names.of(base->address)));
  }
  add_links(heap, assemblies, shape, type, info, recipe);
  add_value_fields(heap, shape, info);
  // The box of an async method is the framework's type, but stands for the method.
  if (is_async_method(info.source_name)) {
    const std::vector<Address> arguments = heap.types.generic_arguments(type);
    if (!arguments.empty() && is_framework_name(info.assembly))
      info.method_assembly = assembly_name_of(heap, arguments.back());
  }
  recipe.count_rule = count_rule_for(info);
  if (heap.layout().pointer_size == 8) recipe.pointer_fields = find_pointer_fields(heap, shape, info);
  return info;
}

}  // namespace

std::string assembly_name_of(ManagedHeap& heap, Address method_table) {
  const auto type = innermost_type(heap, method_table);
  return type ? printable(heap.names.assembly_of(*type).name) : "";
}

Label add_link(TypeInfo& type, const Link& link) {
  const auto known = std::ranges::find(type.links, link);
  if (known != type.links.end()) return static_cast<Label>(known - type.links.begin());
  if (type.links.size() > UINT16_MAX) return 0;
  type.links.push_back(link);
  return static_cast<Label>(type.links.size() - 1);
}

std::vector<NodeRecipe> describe_types(ManagedHeap& heap, const HeapCensus& census, HeapGraph& graph) {
  std::vector<NodeRecipe> recipes(census.by_shape.size());
  std::map<TypeInfo, std::vector<uint32_t>> shapes_by_type;
  for (const TypeShape& shape : heap.shapes.all()) {
    if (census.by_shape[shape.index].count == 0) continue;
    shapes_by_type[describe(heap, graph.assemblies, shape, recipes[shape.index])].push_back(shape.index);
  }
  while (!shapes_by_type.empty()) {
    auto entry = shapes_by_type.extract(shapes_by_type.begin());
    for (const uint32_t shape : entry.mapped()) recipes[shape].type = static_cast<TypeId>(graph.types.size());
    graph.types.push_back(std::move(entry.key()));
  }
  return recipes;
}

}  // namespace heaproot
