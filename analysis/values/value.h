// A value from a process, as a C# developer would write it.
#pragma once

#include "analysis/heaps/object_values.h"
#include "dumpreader/clr/value_type.h"
#include "heapgraph/framework/value_spellings.h"

namespace heaproot {

struct Value {
  enum class Kind : uint8_t {
    Unreadable,
    Null,
    /// A number, a flag or a pointer.
    Scalar,
    /// A string, or a name that is compared and shown as one.
    Text,
    /// An enum, a character or a struct.
    Word,
    /// `text` names its type, and may show some fields.
    Object,
  };

  Kind kind = Kind::Unreadable;
  /// Of a string or a character, without quotes or escapes.
  std::string text;
  /// Also the number of an enum, and the code of a character.
  std::optional<ScalarValue> scalar;
  /// A decimal, or a TimeSpan's seconds.
  std::optional<double> measure;
  Spelling spelling = Spelling::Fields;
  /// Null where it was not read from memory.
  const ValueType* type = nullptr;
  /// If it is an object of the heap, as a string is too.
  Address object = 0;
  /// Whether `text` is only the start.
  bool cut = false;

  static Value null() { return {Kind::Null, "null"}; }
  static Value of_count(uint64_t count) { return {Kind::Scalar, std::to_string(count), count}; }
  static Value of_text(std::string text) { return {Kind::Text, std::move(text)}; }

  bool is_enum() const { return type != nullptr && type->kind == ValueType::Kind::Enum; }
  bool is_character() const { return kind == Kind::Word && type != nullptr && type->primitive == "Char" && !is_enum(); }
};

/// With the quotes and escapes that show where a string ends. A filter reads it back.
std::string quoted_literal(std::string_view text);
/// Strings and characters are quoted.
std::string literal_of(const Value& value);
/// For JSON and SQL: a number as one, and nothing for null and for what cannot be read.
std::optional<PortableValue> portable(const Value& value);

}  // namespace heaproot
