#include "heapgraph/framework/containers.h"

#include <algorithm>

#include "base/text.h"
#include "heapgraph/framework/renamed_fields.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

constexpr std::string_view kComparerWord = "Comparer";

std::optional<ContainerKind> container_named(std::string_view name) {
  if (const KnownContainer* known = find_container(name)) {
    using enum ContainerRole;
    return ContainerKind{known->family, known->role != Whole, known->role == Entry, known->role == Leaf,
                         known->has_index};
  }
  const size_t plus = name.find('+');
  const KnownContainer* outer = find_container(name.substr(0, plus));
  if (outer != nullptr && outer->nested_types_are_parts) return ContainerKind{outer->family, true};
  // A comparer lives in the collections' namespace, but the whole process shares it.
  if (contains(name, kComparerWord)) return std::nullopt;
  for (const ContainerNamespace& known : container_namespaces()) {
    if (name.starts_with(known.prefix))
      return ContainerKind{known.family, known.nested_types_are_parts && plus != std::string_view::npos};
  }
  return std::nullopt;
}

PathStep content_with(StepRole role, std::string_view inside_struct) {
  return {.kind = StepKind::Content, .role = role, .detail = std::string(inside_struct)};
}

}  // namespace

ContainerKind container_kind_of(const TypeInfo& type) {
  const std::string name = without_arguments(type.name);
  if (type.is_array) {
    // An array of a container's parts belongs to that container.
    const auto element = container_named(std::string_view(name).substr(0, name.find('[')));
    return element && element->is_part ? ContainerKind{element->family, true} : ContainerKind{Family::Array};
  }
  auto found = container_named(name);
  // A base type may say more: a TreeSet is a SortedSet.
  for (const std::string& base : type.base_types) {
    if (found && found->family != Family::Collection) break;
    if (const auto inherited = container_named(without_arguments(base))) found = inherited;
  }
  return found.value_or(ContainerKind{});
}

std::optional<PathStep> content_step(Family family, const Link& link) {
  const std::string path = source_field_name(link.path);
  // The handlers of a delegate may each lie in a struct with one field, which is no content of its own.
  if (family == Family::Delegate && link.kind == LinkKind::Element) return std::nullopt;
  const bool is_plain_element = link.kind == LinkKind::Element && family == Family::Array;
  if (is_plain_element && is_outside_framework(link)) return content_with(StepRole::Element, path);

  // The application's and libraries' own names, at the end of the path, have no role even if they are spelt "value".
  const size_t own_length = is_outside_framework(link) ? source_field_name(link.field).size() + 1 : 0;
  const size_t end = path.size() - std::min(path.size(), own_length);
  // The last name that has a role decides: in a SortedDictionary, "Item.value" is a value.
  std::optional<PathStep> step;
  for (size_t start = 0; start < end;) {
    const std::string_view name = std::string_view(path).substr(start, std::min(path.find('.', start), end) - start);
    start += name.size() + 1;
    const auto known = std::ranges::find_if(content_fields(), [&](const ContentField& row) {
      return is_field(name, row.field) && (row.family == family || row.family == Family::None);
    });
    if (known == content_fields().end()) continue;
    if (known->role == StepRole::None) return std::nullopt;
    step = content_with(known->role, std::string_view(path).substr(std::min(start, path.size())));
  }
  if (!step && is_plain_element) return content_with(StepRole::Element, path);
  return step;
}

}  // namespace heaproot
