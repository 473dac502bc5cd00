#include "reports/sql/value_functions.h"

#include <algorithm>

#include "heapgraph/names.h"
#include "reports/render/row_stream.h"

namespace heaproot::sql {
namespace {

constexpr size_t kMostCharacters = 1'000'000;
constexpr size_t kMostElements = 1000;

Json contents_of(const ValueSource& source, NodeId node, sqlite3_value** /*arguments*/) {
  bool cut = false;
  Json value = source.values.contents(node, kMostCharacters, kMostElements, cut);
  if (value.is_null()) return value;
  return (value.is_string() ? value.get<std::string>() : compact_json(value)) + (cut ? "..." : "");
}

Json field_of(const ValueSource& source, NodeId node, sqlite3_value** arguments) {
  const auto* name = reinterpret_cast<const char*>(sqlite3_value_text(arguments[1]));
  for (const ValueField& field : source.graph.type_of(node).value_fields) {
    if (name != nullptr && source_field_name(field.path) == name) return source.values.field(node, field);
  }
  return nullptr;
}

template <auto Read>
void call_with_object(sqlite3_context* result, int /*count*/, sqlite3_value** arguments) {
  const auto& source = *static_cast<const ValueSource*>(sqlite3_user_data(result));
  const auto node = static_cast<uint64_t>(sqlite3_value_int64(arguments[0]));
  if (sqlite3_value_numeric_type(arguments[0]) != SQLITE_INTEGER || node >= source.graph.node_count()) return;
  const int status = guarded([&] {
    const Json value = Read(source, static_cast<NodeId>(node), arguments);
    if (value.is_string()) {
      const auto& text = value.get_ref<const std::string&>();
      sqlite3_result_text64(result, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } else if (value.is_boolean()) {
      sqlite3_result_int(result, value.get<bool>() ? 1 : 0);
    } else if (value.is_number_float() || (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX)) {
      sqlite3_result_double(result, value.get<double>());
    } else if (value.is_number()) {
      sqlite3_result_int64(result, value.get<int64_t>());
    }
  });
  if (status != SQLITE_OK) sqlite3_result_error_code(result, status);
}

}  // namespace

Status add_value_functions(const Connection& connection, ValueSource* source) {
  const auto add = [&](const char* name, int arguments, auto function) {
    return sqlite3_create_function(connection.handle(), name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC, source,
                                   function, nullptr, nullptr) == SQLITE_OK;
  };
  if (add("contents", 1, call_with_object<contents_of>) && add("field", 2, call_with_object<field_of>)) return {};
  return connection.failure();
}

bool is_value_function(std::string_view name) { return name == "contents" || name == "field"; }

}  // namespace heaproot::sql
