#include "dumpreader/aot/demangler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace heaproot {
namespace {

constexpr std::string_view kCoreLibrary = "System.Private.CoreLib";
constexpr std::string_view kPrivateAssembly = "System.Private.";
constexpr std::string_view kShortPrivateAssembly = "S_P_";
constexpr size_t kLongestHead = 2048;
constexpr std::string_view kDigits = "0123456789";

/// The types that have short names, with those in System.
constexpr auto kShortNames =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"Bool", "Boolean"},
                                                                  {"Char", "Char"},
                                                                  {"Int8", "SByte"},
                                                                  {"UInt8", "Byte"},
                                                                  {"Int16", "Int16"},
                                                                  {"UInt16", "UInt16"},
                                                                  {"Int32", "Int32"},
                                                                  {"UInt32", "UInt32"},
                                                                  {"Int64", "Int64"},
                                                                  {"UInt64", "UInt64"},
                                                                  {"Single", "Single"},
                                                                  {"Double", "Double"},
                                                                  {"IntPtr", "IntPtr"},
                                                                  {"UIntPtr", "UIntPtr"},
                                                                  {"Object", "Object"},
                                                                  {"String", "String"},
                                                                  {"System___Canon", "__Canon"}});

/// An assembly's types are mostly in a namespace that starts like its name, or else with one of these.
constexpr auto kUsualNamespaces = std::to_array<std::string_view>({"System", "Microsoft", "Internal", "Interop"});

std::string mangle(std::string_view name) {
  std::string mangled = !name.empty() && kDigits.find(name.front()) != std::string_view::npos ? "_" : "";
  for (const char letter : name) {
    const auto byte = static_cast<uint8_t>(letter);
    if (byte < 0x80 || byte >= 0xC0) mangled += byte < 0x80 && std::isalnum(byte) != 0 ? letter : '_';
  }
  return mangled;
}

std::string mangle_assembly(std::string_view name) {
  return name.starts_with(kPrivateAssembly)
             ? std::string(kShortPrivateAssembly) + mangle(name.substr(kPrivateAssembly.size()))
             : mangle(name);
}

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of("_<>,")); }

/// Without metadata. Returns its name, and sets `end` to where it ends in `head`.
std::string guess_assembly(std::string_view head, size_t& end) {
  const bool is_private = head.starts_with(kShortPrivateAssembly);
  const size_t start = is_private ? kShortPrivateAssembly.size() : 0;
  end = std::min(head.find('_', start), head.size());
  for (size_t at = end; at < head.size(); at = std::min(head.find('_', at + 1), head.size())) {
    const std::string_view word = first_word(head.substr(at + 1));
    if (word.empty() || word == first_word(head) || std::ranges::count(kUsualNamespaces, word) > 0) {
      if (!word.empty() || head.substr(at).starts_with("__Module_")) end = at;
      break;
    }
  }
  std::string name(head.substr(start, end - start));
  std::ranges::replace(name, '_', '.');
  return is_private ? std::string(kPrivateAssembly) + name : name;
}

/// "<>c__DisplayClass3_0", "<>c" or "<Save>d__4", if `rest` starts with one. Takes it off `rest`.
std::optional<std::string> take_compiler_made(std::string_view& rest) {
  constexpr std::string_view kClosure = "__c__DisplayClass";
  const auto take = [&](size_t length) {
    return std::exchange(rest, rest.substr(std::min(length + 1, rest.size()))).substr(0, length);
  };
  if (rest.starts_with(kClosure)) {
    const size_t second = rest.find('_', kClosure.size());
    return fmt::format(
        "<>{}",
        take(std::min(second == std::string_view::npos ? second : rest.find('_', second + 1), rest.size())).substr(2));
  }
  if (rest == "__c" || rest.starts_with("__c_")) return fmt::format("<>{}", take(3).substr(2));
  const size_t mark = rest.ends_with("_d") ? rest.size() - 2 : rest.rfind("_d__");
  const size_t start = rest.find_first_not_of('_');
  if (start == 0 || mark == std::string_view::npos || start >= mark) return std::nullopt;
  const std::string_view all = take(rest.size());
  const std::string_view method = all.substr(start, std::min({mark, all.find("_b__"), all.find("_g__")}) - start);
  return fmt::format("<{}>{}", method, all.substr(mark + 1));
}

}  // namespace

Demangler::Demangler(const std::vector<ProgramAssembly>& assemblies, const std::vector<std::string_view>& known_names) {
  for (const ProgramAssembly& assembly : assemblies) {
    const std::string start = mangle_assembly(assembly.name);
    for (const std::string& name : assembly.namespaces)
      prefixes_[name.empty() ? start : fmt::format("{}_{}", start, mangle(name))] = {assembly.name, name};
    for (const NestedNames& names : assembly.types) {
      std::string mangled = start;
      for (const std::string& name : names) mangled += "_" + mangle(name);
      prefixes_[std::move(mangled)] = {assembly.name, "", names};
    }
    first_words_.emplace(first_word(start));
  }
  for (const std::string_view name : known_names) {
    if (name.starts_with('_')) continue;
    heads_.emplace(name.substr(0, name.find('<')));
    first_words_.emplace(first_word(name));
  }
  for (const auto& [mangled, ignored] : kShortNames) first_words_.emplace(first_word(mangled));
}

bool Demangler::starts_a_type(std::string_view text) const {
  return text.starts_with("__Array<") || text.starts_with("__MDArray<") || text.starts_with("__FnPtr") ||
         first_words_.contains(first_word(text));
}

MangledParts Demangler::split(std::string_view mangled) const {
  constexpr std::string_view kPointer = "<Pointer>";
  if (mangled.ends_with(kPointer))
    return {.arguments = {mangled.substr(0, mangled.size() - kPointer.size())}, .is_pointer = true};
  const size_t open = mangled.find('<');
  MangledParts parts{mangled.substr(0, open)};
  if (open == std::string_view::npos || !mangled.ends_with('>')) return parts;
  std::string_view inside = mangled.substr(open + 1, mangled.size() - open - 2);
  if (const size_t comma = inside.rfind(','); parts.head == "__MDArray" && comma != std::string_view::npos) {
    std::from_chars(inside.data() + comma + 1, inside.data() + inside.size(), parts.rank);
    inside = inside.substr(0, comma);
  }
  // Two underscores part the arguments, but also occur in the names of closures and state machines.
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < inside.size(); ++at) {
    depth += inside[at] == '<' ? 1 : inside[at] == '>' ? -1 : 0;
    if (depth != 0 || at <= start || !inside.substr(at).starts_with("__") || !starts_a_type(inside.substr(at + 2)))
      continue;
    parts.arguments.push_back(inside.substr(start, at - start));
    start = at + 2;
  }
  parts.arguments.push_back(inside.substr(start));
  return parts;
}

// An underscore ends a type if a type of that name is known. Otherwise it is taken for a dot before the first type, and
// for itself after that.
void Demangler::add_guessed_names(std::string_view head, size_t start, const std::string& name_space,
                                  NestedNames& names) const {
  std::string open;
  const auto close = [&] {
    if (!open.empty())
      names.push_back((names.empty() && !name_space.empty() ? name_space + "." : "") + std::exchange(open, ""));
  };
  for (std::string_view rest = head.substr(std::min(start, head.size())); !rest.empty();) {
    if (std::optional<std::string> made = take_compiler_made(rest)) {
      close();
      names.push_back(std::move(*made));
      continue;
    }
    const std::string_view word = rest.substr(0, rest.find('_'));
    const size_t end = head.size() - rest.size() + word.size();
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    if (!word.empty() && word.find_first_not_of(kDigits) == std::string_view::npos) {
      close();
      if (!names.empty()) names.back() += fmt::format("`{}", word);
      continue;
    }
    open += fmt::format("{}{}", open.empty() ? "" : names.empty() ? "." : "_", word);
    if (heads_.contains(head.substr(0, end))) close();
  }
  close();
}

TypeDefinition Demangler::definition_of(std::string_view head) const {
  head = head.substr(0, kLongestHead);
  const auto short_name = std::ranges::find(kShortNames, head, &std::pair<std::string_view, std::string_view>::first);
  if (short_name != kShortNames.end())
    return {std::string(kCoreLibrary), {fmt::format("System.{}", short_name->second)}};
  Prefix prefix;
  size_t end = head.size();
  for (; end != 0 && end != std::string_view::npos; end = head.rfind('_', end - 1)) {
    const auto known = prefixes_.find(head.substr(0, end));
    if (known == prefixes_.end() || (end == head.size() && known->second.names.empty())) continue;
    prefix = known->second;
    break;
  }
  if (prefix.assembly.empty()) prefix.assembly = guess_assembly(head, end);
  add_guessed_names(head, end + 1, prefix.name_space, prefix.names);
  if (prefix.names.empty()) prefix.names = {std::string(head)};
  return {std::move(prefix.assembly), std::move(prefix.names)};
}

}  // namespace heaproot
