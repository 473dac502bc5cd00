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

/// That of an array's innermost elements, or of the type itself.
DefiningAssembly innermost_assembly(TypeSystem& types, Address type) {
  std::optional<TypeOutline> outline = types.outline(type);
  for (int depth = 0; outline && outline->is_array && depth < kDeepestArray; ++depth) {
    type = outline->element;
    outline = types.outline(type);
  }
  if (!outline) return {};
  const DefiningAssembly assembly = types.assembly_of(type);
  return {printable(assembly.name), assembly.is_emitted};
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
    return declares_own_fields(assemblies, heap.types().assembly_of(declaration.first).name) ||
           is_async_method(heap.types().source_name_of(declaration.first));
  });
  const auto chosen = own != field.declarations.end() ? *own : field.declarations.front();
  return {.kind = kind,
          .path = printable(field.path),
          .declaring_type = printable(heap.types().source_name_of(chosen.first)),
          .field = printable(field.path.substr(chosen.second)),
          .is_readonly = kind == LinkKind::Field && field.is_readonly,
          .assembly = printable(heap.types().assembly_of(chosen.first).name)};
}

void add_links(ManagedHeap& heap, std::span<const AssemblyOrigin> assemblies, const TypeShape& shape,
               const TypeOutline& type, TypeInfo& info, NodeRecipe& recipe) {
  const LinkKind kind = shape.is_array ? LinkKind::Element : LinkKind::Field;
  std::span<const InstanceField> fields;
  if (!shape.is_array) {
    fields = heap.fields().of(shape.method_table);
  } else if (heap.types().outline(type.element).value_or(TypeOutline()).is_value_type) {
    fields = heap.fields().of(type.element);
  }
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
  for (const InstanceField& field : heap.fields().of(shape.method_table)) {
    const uint32_t offset = field.offset + heap.layout().pointer_size;
    if (std::ranges::binary_search(shape.reference_offsets, offset)) continue;
    std::string_view type = primitive_name(field.element_type);
    if (type.empty()) type = field.element_type == ElementType::ValueType ? "struct" : "pointer";
    info.value_fields.push_back({printable(field.path), std::string(type), offset});
  }
}

TypeInfo describe(ManagedHeap& heap, std::span<const AssemblyOrigin> assemblies, const TypeShape& shape,
                  NodeRecipe& recipe) {
  TypeInfo info{.name = printable(heap.types().name_of(shape.method_table)),
                .source_name = printable(heap.types().source_name_of(shape.method_table)),
                .is_array = shape.is_array,
                .base_size = shape.base_size,
                .element_size = shape.component_size};
  TypeSystem& types = heap.types();
  const TypeOutline type = types.outline(shape.method_table).value_or(TypeOutline());
  const DefiningAssembly assembly = innermost_assembly(types, shape.method_table);
  info.assembly = assembly.name;
  info.is_emitted = assembly.is_emitted;
  for (Address base = type.parent; info.base_types.size() < kMostBaseTypes;) {
    const Address next = types.outline(base).value_or(TypeOutline()).parent;
    if (next == 0) break;
    info.base_types.push_back(printable(types.name_of(std::exchange(base, next))));
  }
  add_links(heap, assemblies, shape, type, info, recipe);
  add_value_fields(heap, shape, info);
  // The box of an async method is the framework's type, but stands for the method.
  if (is_async_method(info.source_name) && is_framework_name(info.assembly))
    info.method_assembly = printable(types.assembly_of_last_argument(shape.method_table));
  recipe.count_rule = count_rule_for(info);
  if (heap.layout().pointer_size == 8) recipe.pointer_fields = find_pointer_fields(heap, shape, info);
  return info;
}

}  // namespace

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
