#include "analysis/sql/value_functions.h"

#include <nlohmann/json.hpp>

namespace heaproot::sql {
namespace {

/// Both keep a cell well below the longest that a statement allows.
constexpr size_t kMostCharacters = 1'000'000;
constexpr size_t kMostElements = 1000;

/// SQL has no arrays, so elements come as the text that SQLite's json_each() takes apart.
std::string array_text(const std::vector<ScalarValue>& elements) {
  nlohmann::ordered_json array = nlohmann::ordered_json::array();
  for (const ScalarValue& element : elements)
    std::visit([&](const auto& value) { array.push_back(value); }, portable(element));
  return array.dump();
}

std::optional<PortableValue> contents_of(ValueSource& source, NodeId node, sqlite3_value** /*arguments*/) {
  const std::optional<ObjectContents> contents = source.values.contents(node, kMostCharacters, kMostElements);
  if (!contents) return std::nullopt;
  const std::string start =
      contents->text() != nullptr ? *contents->text() : array_text(std::get<std::vector<ScalarValue>>(contents->start));
  return start + (contents->cut ? "..." : "");
}

std::optional<PortableValue> field_of(ValueSource& source, NodeId node, sqlite3_value** arguments) {
  const auto* name = reinterpret_cast<const char*>(sqlite3_value_text(arguments[1]));
  return name != nullptr ? source.fields.read(node, name) : std::nullopt;
}

struct SetResult {
  sqlite3_context* result;

  void operator()(bool value) const { sqlite3_result_int(result, value ? 1 : 0); }
  void operator()(int64_t value) const { sqlite3_result_int64(result, value); }
  void operator()(double value) const { sqlite3_result_double(result, value); }
  /// SQLite's integers are signed.
  void operator()(uint64_t value) const {
    if (value > INT64_MAX) {
      sqlite3_result_double(result, static_cast<double>(value));
    } else {
      sqlite3_result_int64(result, static_cast<int64_t>(value));
    }
  }
  void operator()(const std::string& value) const {
    sqlite3_result_text64(result, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
};

template <auto Read>
void call_with_object(sqlite3_context* result, int /*count*/, sqlite3_value** arguments) {
  auto& source = *static_cast<ValueSource*>(sqlite3_user_data(result));
  const auto node = static_cast<uint64_t>(sqlite3_value_int64(arguments[0]));
  if (sqlite3_value_numeric_type(arguments[0]) != SQLITE_INTEGER || node >= source.graph.node_count()) return;
  const int status = guarded([&] {
    if (const auto value = Read(source, static_cast<NodeId>(node), arguments)) std::visit(SetResult{result}, *value);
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
