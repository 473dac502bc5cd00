// The fields and methods that an assembly's IL refers to, whichever assembly defines them.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dumpreader/clr/metadata.h"

namespace heaproot {

/// A table in the high byte, and a row.
using Token = uint32_t;

constexpr Token make_token(Metadata::Table table, uint32_t row) { return uint32_t{table} << 24 | row; }
constexpr bool is_in_table(Token token, Metadata::Table table) { return token >> 24 == table; }
constexpr uint32_t row_of(Token token) { return token & 0xFFFFFF; }

/// The classes and structs that a type is made of: `List<Order>[]` names List and Order. Each is spelt as
/// `source_definition_name` does.
using NamedTypes = std::vector<std::string_view>;

struct Member {
  /// Empty if the token is damaged.
  std::string_view type;
  std::string_view name;
  bool has_this = false;
  /// A field counts as returning its value.
  bool returns = false;
  NamedTypes result;
  /// Without `this`.
  std::vector<NamedTypes> parameters;
  /// Those of the method or of its type, at this use.
  NamedTypes generic_arguments;

  size_t argument_count() const { return parameters.size() + (has_this ? 1 : 0); }
  bool is_constructor() const { return name == ".ctor" || name == ".cctor"; }
};

/// Each answer is read on first use, and lasts as long as this does. A signature is read to at most 4,096 types.
class Members {
 public:
  explicit Members(const Metadata& metadata) : metadata_(metadata) {}

  /// `token` is a Field, MethodDef, MemberRef, MethodSpec or StandAloneSig.
  const Member& of(Token token);
  /// `token` is a TypeDef, TypeRef or TypeSpec.
  std::string_view type_name(Token token);
  /// The generic method of a MethodSpec, and otherwise the token itself.
  Token without_instantiation(Token token) const;
  /// The interfaces that a TypeDef declares, and its base class. O(log n).
  NamedTypes supertypes(uint32_t type_row);

 private:
  Member read(Token token);
  std::string_view definition_of(Token token);
  /// False for void.
  bool read_type(Cursor& signature, NamedTypes& named);
  void read_signature(ByteView signature, Member& member);

  const Metadata& metadata_;
  std::unordered_map<Token, Member> members_;
  std::unordered_map<Token, std::string> type_names_;
};

}  // namespace heaproot
