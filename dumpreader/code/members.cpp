#include "dumpreader/code/members.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "dumpreader/clr/type_names.h"

namespace heaproot {
namespace {

constexpr uint32_t kMostTypesInSignature = 4096;

Token from_type_index(uint32_t coded) {
  constexpr std::array kTables = {Metadata::kTypeDef, Metadata::kTypeRef, Metadata::kTypeSpec, Metadata::kModule};
  return make_token(kTables[coded & 3], row_of(coded >> 2));
}

/// "List`1+Enumerator" becomes "List+Enumerator".
std::string without_arity(std::string name) {
  bool in_arity = false;
  std::erase_if(name,
                [&](char letter) { return in_arity = letter == '`' || (in_arity && letter >= '0' && letter <= '9'); });
  return name;
}

/// An array's rank, its sizes and its lower bounds.
void skip_array_shape(Cursor& signature) {
  read_compressed(signature);
  for (int list = 0; list < 2; ++list) {
    for (uint32_t left = read_compressed(signature); left > 0 && signature.ok(); --left) read_compressed(signature);
  }
}

}  // namespace

const Member& Members::of(Token token) {
  if (const auto known = members_.find(token); known != members_.end()) return known->second;
  Member member = read(without_instantiation(token));
  if (is_in_table(token, Metadata::kMethodSpec)) {
    Cursor arguments(metadata_.blob_cell(Metadata::kMethodSpec, row_of(token), 1).value_or(ByteView()), 1);
    for (uint32_t left = read_compressed(arguments); left > 0 && arguments.ok(); --left)
      read_type(arguments, member.generic_arguments);
  }
  return members_[token] = std::move(member);
}

Token Members::without_instantiation(Token token) const {
  if (!is_in_table(token, Metadata::kMethodSpec)) return token;
  const uint32_t method = metadata_.cell(Metadata::kMethodSpec, row_of(token), 0).value_or(0);
  return make_token((method & 1) != 0 ? Metadata::kMemberRef : Metadata::kMethodDef, row_of(method >> 1));
}

Member Members::read(Token token) {
  const uint32_t row = row_of(token);
  Member member;
  const auto take = [&](Metadata::Table table, size_t name_column) {
    member.name = metadata_.string_cell(table, row, name_column).value_or("");
    read_signature(metadata_.blob_cell(table, row, name_column + 1).value_or(ByteView()), member);
  };
  if (is_in_table(token, Metadata::kStandAloneSig)) {
    read_signature(metadata_.blob_cell(Metadata::kStandAloneSig, row, 0).value_or(ByteView()), member);
  } else if (is_in_table(token, Metadata::kMemberRef)) {
    take(Metadata::kMemberRef, 1);
    const uint32_t parent = metadata_.cell(Metadata::kMemberRef, row, 0).value_or(0);
    constexpr uint32_t kOfTypeSpec = 4;
    if ((parent & 7) <= 1)
      member.type =
          definition_of(make_token((parent & 7) == 0 ? Metadata::kTypeDef : Metadata::kTypeRef, row_of(parent >> 3)));
    if ((parent & 7) != kOfTypeSpec) return member;
    Cursor type(metadata_.blob_cell(Metadata::kTypeSpec, parent >> 3, 0).value_or(ByteView()));
    read_type(type, member.generic_arguments);
    if (member.generic_arguments.empty()) return member;
    member.type = member.generic_arguments.front();
    member.generic_arguments.erase(member.generic_arguments.begin());
  } else if (is_in_table(token, Metadata::kField) || is_in_table(token, Metadata::kMethodDef)) {
    const Metadata::Table table = is_in_table(token, Metadata::kField) ? Metadata::kField : Metadata::kMethodDef;
    take(table, table == Metadata::kField ? 1 : 3);
    member.type = definition_of(make_token(Metadata::kTypeDef, metadata_.owner_of(table, row).value_or(0)));
  }
  return member;
}

std::string_view Members::definition_of(Token token) {
  const auto [entry, fresh] = type_names_.try_emplace(token);
  if (fresh && is_in_table(token, Metadata::kTypeDef))
    entry->second = source_definition_name(metadata_, row_of(token)).value_or("");
  if (fresh && is_in_table(token, Metadata::kTypeRef))
    entry->second = without_arity(definition_name(metadata_, Metadata::kTypeRef, row_of(token)).value_or(""));
  return entry->second;
}

std::string_view Members::type_name(Token token) {
  if (!is_in_table(token, Metadata::kTypeSpec)) return definition_of(token);
  Cursor signature(metadata_.blob_cell(Metadata::kTypeSpec, row_of(token), 0).value_or(ByteView()));
  NamedTypes named;
  read_type(signature, named);
  return named.empty() ? "" : named.front();
}

NamedTypes Members::supertypes(uint32_t type_row) {
  NamedTypes names = {type_name(from_type_index(metadata_.cell(Metadata::kTypeDef, type_row, 3).value_or(0)))};
  const auto implementer = [&](uint32_t row) { return metadata_.cell(Metadata::kInterfaceImpl, row, 0).value_or(0); };
  const auto rows = std::views::iota(1U, row_of(metadata_.row_counts()[Metadata::kInterfaceImpl]) + 1);
  for (const uint32_t row : std::ranges::equal_range(rows, type_row, {}, implementer))
    names.push_back(type_name(from_type_index(metadata_.cell(Metadata::kInterfaceImpl, row, 1).value_or(0))));
  return names;
}

void Members::read_signature(ByteView signature, Member& member) {
  constexpr uint8_t kField = 6;
  constexpr uint8_t kGeneric = 0x10;
  constexpr uint8_t kHasThis = 0x20;
  Cursor cursor(signature);
  const uint8_t kind = cursor.u8();
  member.has_this = (kind & kHasThis) != 0;
  if ((kind & kGeneric) != 0) read_compressed(cursor);
  const uint32_t count = kind == kField ? 0 : std::min(read_compressed(cursor), kMostTypesInSignature);
  member.returns = read_type(cursor, member.result);
  while (member.parameters.size() < count && cursor.ok()) read_type(cursor, member.parameters.emplace_back());
}

bool Members::read_type(Cursor& signature, NamedTypes& named) {
  constexpr ElementType kVoid{1};
  constexpr ElementType kMethodVariable{0x1E};
  constexpr ElementType kSentinel{0x41};
  // What is left to read, from the last: a type, or the shape that follows an array's element type.
  std::vector<bool> is_shape = {false};
  bool is_value = false;
  for (uint32_t count = 0; !is_shape.empty() && signature.ok(); ++count) {
    if (count == kMostTypesInSignature) signature.invalidate();
    const bool wants_shape = is_shape.back();
    is_shape.pop_back();
    if (wants_shape) {
      skip_array_shape(signature);
      continue;
    }
    const auto kind = static_cast<ElementType>(signature.u8());
    uint32_t following = 0;
    using enum ElementType;
    if (kind == GenericInstance) signature.skip(1);
    if (kind == Class || kind == ValueType || kind == GenericInstance)
      named.push_back(definition_of(from_type_index(read_compressed(signature))));
    const bool is_modifier = kind == RequiredModifier || kind == OptionalModifier;
    if (is_modifier || kind == TypeVariable || kind == kMethodVariable) read_compressed(signature);
    if (is_modifier || kind == Pointer || kind == ByRef || kind == Vector || kind == Array || kind == kSentinel)
      following = 1;
    if (kind == GenericInstance) following = read_compressed(signature);
    if (kind == FunctionPointer) following = read_compressed(signature.skip(1)) + 1;
    if (kind == Array) is_shape.push_back(true);
    is_shape.insert(is_shape.end(), std::min<size_t>(following, signature.remaining()), false);
    if (is_shape.size() > kMostTypesInSignature) signature.invalidate();
    is_value = is_value || (!is_modifier && kind != kVoid);
  }
  return is_value;
}

}  // namespace heaproot
