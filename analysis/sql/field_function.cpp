#include "analysis/sql/field_function.h"

#include <ranges>

#include "base/text.h"

namespace heaproot::sql {
namespace {

/// Whether `field(..., 'name')` is followed by an operator and a number.
bool is_followed_by_number(std::string_view statement, const std::string& name) {
  std::string text = ascii_lowercase(statement);
  std::erase_if(text, [](char letter) { return std::isspace(static_cast<uint8_t>(letter)) != 0; });
  const std::string call = "'" + ascii_lowercase(name) + "')";
  for (size_t found = text.find(call); found != std::string::npos; found = text.find(call, found + 1)) {
    std::string_view rest = std::string_view(text).substr(found + call.size());
    for (const std::string_view word : {"is", "not", "in", "between", "when"})
      rest.remove_prefix(rest.starts_with(word) ? word.size() : 0);
    const size_t operand = rest.find_first_not_of("=!<>&|+-*/%(");
    if (operand < rest.size() && std::isdigit(static_cast<uint8_t>(rest[operand])) != 0) return true;
  }
  return false;
}

std::vector<std::string> parts_of(const std::string& name) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(name, '.')) parts.emplace_back(part.begin(), part.end());
  if (parts.empty()) parts.emplace_back();
  return parts;
}

}  // namespace

std::optional<PortableValue> FieldFunction::read(NodeId node, const std::string& name) {
  auto known = names_.find(name);
  if (known == names_.end())
    known = names_.emplace(name, Named{FieldWalk(parts_of(name)), is_followed_by_number(statement_, name)}).first;
  Named& named = known->second;
  const HeapGraph& graph = reader_.heap.graph;
  const Place place = reader_.object_at(graph.address_of(node));
  std::optional<Value> value = named.walk.read(reader_, place);
  // That of a property which implements an interface explicitly has.
  if (const std::optional<Slot> slot = value ? std::nullopt : reader_.field(place, name)) {
    value = read_value(reader_, reader_.open(*slot), kToCompare);
    named.has_dots_in_its_name = true;
  }
  if (!value) return std::nullopt;
  const bool is_number = value->is_character() || (value->is_enum() && named.is_used_as_number);
  if (is_number && value->scalar) return portable(*value->scalar);
  // SQLite takes any text for greater than any number.
  if (value->measure && named.is_used_as_number) return *value->measure;
  return portable(*value);
}

Status FieldFunction::check() const {
  for (const auto& [name, named] : names_) {
    if (!named.has_dots_in_its_name) HR_CHECK(named.walk.check());
  }
  return {};
}

}  // namespace heaproot::sql
