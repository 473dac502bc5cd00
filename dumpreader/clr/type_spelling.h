// Puts a type's name together from its parts, wherever those come from.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heaproot {

/// Generic arguments can nest without end, and a name can double with each level.
inline constexpr int kDeepestName = 48;
inline constexpr size_t kLongestName = 16384;

enum class NameStyle : uint8_t { Runtime, Source };

/// A type and those that it is nested in, from the outermost, as in metadata: "Shop.Cache`1", "<Fill>d__4".
using NestedNames = std::vector<std::string>;

/// Removes the "`2" of a generic type's name and returns the number.
size_t take_arity(std::string& name);

/// The method that the compiler made `name` from: "Run" for "<Run>b__3_0", "<<Run>b__0>d" and "<Run>g__Local|1_0".
std::string_view source_method(std::string_view name);

/// The method whose lambdas or local functions are among these, which are the methods of a closure. Empty if none is.
std::string_view method_of_lambdas(std::span<const std::string_view> methods);

/// What only the type's members tell.
struct CompilerMadeClues {
  std::function<std::string_view()> closure_method;
  std::function<bool()> is_async;
};

/// "closure in Shop.Cart.Add". Nothing unless the innermost part is a closure or a state machine.
std::optional<std::string> compiler_made_name(NestedNames parts, const CompilerMadeClues& clues);

/// "Shop.Cache<System.Int32>+Entry". `parts` is not empty.
std::string spell_instance(NestedNames parts, std::span<const std::string> arguments, NameStyle style);

/// `rank` is 0 for one dimension that counts from zero.
std::string spell_array_of(const std::string& element, uint32_t rank);

}  // namespace heaproot
