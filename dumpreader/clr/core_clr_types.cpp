#include "dumpreader/clr/core_clr_types.h"

#include <fmt/core.h>

#include "dumpreader/clr/enum_constants.h"

namespace heaproot {

std::optional<TypeOutline> CoreClrTypes::outline(Address type) {
  const std::optional<MethodTable> table = tables_.read(type);
  return table ? std::optional(tables_.outline(*table)) : std::nullopt;
}

DefiningAssembly CoreClrTypes::assembly_of(Address type) {
  const std::optional<MethodTable> table = tables_.read(type);
  if (!table) return {};
  const Assembly& assembly = names_.assembly_of(*table);
  return {assembly.name, assembly.is_emitted};
}

std::string CoreClrTypes::assembly_of_last_argument(Address type) {
  const std::vector<Address> arguments = tables_.generic_arguments(tables_.read(type).value_or(MethodTable()));
  return arguments.empty() ? "" : assembly_of(arguments.back()).name;
}

DeclaredField CoreClrTypes::field_of_row(const MethodTable& type, uint32_t row) {
  const Assembly& assembly = names_.assembly_of(type);
  const std::optional<Metadata>& metadata = assembly.metadata;
  const auto name = metadata ? metadata->field_name(row) : std::nullopt;
  if (!name) assemblies_.note_missing_name(assembly);
  return {.name = name ? std::string(*name) : fmt::format("{:#010x}", 0x04000000 | row),
          .is_readonly = metadata && metadata->is_readonly_field(row),
          .row = row};
}

std::vector<DeclaredField> CoreClrTypes::declared_fields(Address type) {
  std::vector<DeclaredField> fields;
  const std::optional<MethodTable> table = tables_.read(type);
  if (!table) return fields;
  for (const FieldDesc& record : tables_.instance_fields(*table)) {
    DeclaredField& field = fields.emplace_back(field_of_row(*table, record.row));
    field.offset = record.offset;
    field.element_type = record.element_type;
  }
  return fields;
}

Address CoreClrTypes::value_type_of(Address owner, const DeclaredField& field) {
  const std::optional<MethodTable> table = tables_.read(owner);
  return table ? field_types_.of(*table, field.row) : 0;
}

EnumConstants CoreClrTypes::constants_of(Address enum_type) {
  const std::optional<MethodTable> table = tables_.read(enum_type);
  if (!table) return {};
  const std::optional<Metadata>& metadata = names_.assembly_of(*table).metadata;
  return metadata ? read_enum_constants(*metadata, table->type_def_row) : EnumConstants();
}

}  // namespace heaproot
