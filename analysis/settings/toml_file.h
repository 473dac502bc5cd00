// The TOML files that users write, budgets and rules, as far as they are read alike.
#pragma once

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
// For a table header such as `[!]`, toml++ 3.3 asserts that the name starts with a valid character, just before it
// reports that it does not. So its assertions are turned off, and NDEBUG, under which they become assumptions, is
// hidden.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include "base/result.h"

namespace heaproot {

/// Errors name the file and the line, and carry `hint`.
class TomlFile {
 public:
  TomlFile(std::string name, Hint hint) : name_(std::move(name)), hint_(std::move(hint)) {}

  /// `text` is UTF-8.
  Result<toml::table> parse(const std::string& text) const;

  static uint32_t line_of(const toml::node& node) { return node.source().begin.line; }
  static std::optional<std::string> string_of(const toml::node& node);
  /// One item need not be written as a list.
  static std::vector<const toml::node*> items_of(const toml::table& table, std::string_view key);

  tl::unexpected<Error> problem(uint32_t line, const std::string& what) const;
  /// `name` is the table's, or empty for the top of the file, whose keys are `top_keys`.
  Status check_keys(const toml::table& table, std::string_view name, const std::vector<std::string>& valid,
                    const std::vector<std::string>& top_keys) const;
  Result<const toml::table*> as_table(const toml::node& node, std::string_view name) const;
  Result<std::string> text_of(const toml::node& node, std::string_view key) const;
  Result<std::string> required_text(const toml::table& table, std::string_view name, std::string_view key) const;

 private:
  std::string name_;
  Hint hint_;
};

}  // namespace heaproot
