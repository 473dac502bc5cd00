#include "dumpreader/clr/fields.h"

#include <algorithm>

namespace heaproot {
namespace {

constexpr int kDeepestStruct = 16;
constexpr size_t kLongestInheritance = 256;
constexpr size_t kMostFields = 0xFFFF;

}  // namespace

const InstanceField* Fields::find(Address type, std::string_view path) {
  const std::vector<InstanceField>& fields = of(type);
  const auto found = std::ranges::find(fields, path, &InstanceField::path);
  return found == fields.end() ? nullptr : &*found;
}

// NOLINTBEGIN(misc-no-recursion): kDeepestStruct bounds it.
const std::vector<InstanceField>& Fields::cached(Address type, int depth) {
  // It stays empty meanwhile, so a damaged struct that contains itself is not spread into itself.
  if (const auto [known, fresh] = fields_.try_emplace(type); !fresh) return known->second;
  std::vector<InstanceField> fields;
  std::vector<Address> lineage;
  for (Address owner = type; lineage.size() < kLongestInheritance && std::ranges::count(lineage, owner) == 0;) {
    const std::optional<TypeOutline> outline = types_.outline(owner);
    if (!outline) break;
    lineage.push_back(owner);
    add_declared(owner, depth, fields);
    owner = outline->parent;
  }
  std::ranges::stable_sort(fields, {}, &InstanceField::offset);
  return fields_[type] = std::move(fields);
}

void Fields::add_declared(Address type, int depth, std::vector<InstanceField>& fields) {
  for (const DeclaredField& field : types_.declared_fields(type)) {
    if (fields.size() >= kMostFields) return;
    const bool is_struct = field.element_type == ElementType::ValueType && depth < kDeepestStruct;
    const Address inner_type = is_struct ? types_.value_type_of(type, field) : 0;
    if (inner_type == 0 || cached(inner_type, depth + 1).empty()) {
      fields.push_back({field.name, {{type, 0}}, field.offset, field.element_type, field.is_readonly});
      continue;
    }
    for (const InstanceField& inner : cached(inner_type, depth + 1)) {
      InstanceField spread{field.name + "." + inner.path,
                           {{type, 0}},
                           field.offset + inner.offset,
                           inner.element_type,
                           field.is_readonly};
      for (const auto& [owner, start] : inner.declarations)
        spread.declarations.emplace_back(owner, field.name.size() + 1 + start);
      fields.push_back(std::move(spread));
    }
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace heaproot
