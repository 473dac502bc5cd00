#include "heapgraph/origin/app_patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/edit_distance.h"
#include "base/text.h"
#include "heapgraph/origin/graph_origins.h"

namespace heaproot {
namespace {

bool is_exclusion(std::string_view pattern) { return pattern.starts_with('!'); }
std::string glob_of(std::string_view pattern) { return ascii_lowercase(pattern.substr(is_exclusion(pattern) ? 1 : 0)); }

bool pattern_covers(std::string_view pattern, std::string_view name) {
  if (name.empty()) return false;
  const std::string glob = glob_of(pattern);
  const std::string lower = ascii_lowercase(name);
  // "Shop.*" is meant to include Shop itself.
  return matches_glob(glob, lower) || matches_glob(glob + ".*", lower) ||
         (glob.ends_with(".*") && matches_glob(glob, lower + '.'));
}

/// Nothing if no pattern matches.
std::optional<Origin> overruled_origin(const std::vector<std::string>& patterns, Origin origin,
                                       std::string_view assembly, std::string_view dotted_name = {}) {
  for (const std::string& pattern : std::views::reverse(patterns)) {
    if (!pattern_covers(pattern, assembly) && !pattern_covers(pattern, dotted_name)) continue;
    if (!is_exclusion(pattern)) return Origin::Application;
    return origin == Origin::Application ? Origin::Library : origin;
  }
  return std::nullopt;
}

void overrule_assemblies(const std::vector<std::string>& patterns, std::vector<AssemblyOrigin>& assemblies) {
  for (AssemblyOrigin& assembly : assemblies) {
    if (const auto origin = overruled_origin(patterns, assembly.origin, assembly.name))
      assembly = {assembly.name, *origin, OriginEvidence::AppOption};
  }
}

Warning unmatched_pattern_warning(const std::string& pattern, const std::set<std::string>& names) {
  std::string message = fmt::format("--app '{}' matches no assembly and no namespace", printable(pattern));
  std::string wanted = glob_of(pattern);
  std::erase(wanted, '*');
  if (wanted.ends_with('.')) wanted.pop_back();
  const auto nearest = std::ranges::min_element(
      names, {}, [&](const std::string& name) { return edit_distance(wanted, ascii_lowercase(name)); });
  if (nearest != names.end()) message += fmt::format("; the nearest is {}", *nearest);
  return {std::string(kUnmatchedAppPattern), std::move(message), false};
}

class InputWithPatterns final : public HeapInput {
 public:
  InputWithPatterns(std::unique_ptr<HeapInput> input, std::vector<std::string> patterns)
      : input_(std::move(input)), patterns_(std::move(patterns)) {}

  const ValueType* value_type(Address method_table) override { return input_->value_type(method_table); }
  std::optional<CodePlace> method_at(Address entry) override { return input_->method_at(entry); }

  Result<HeapTotals> totals() override {
    HR_TRY(found, input_->totals());
    for (const TypeTotal& type : found.types) type_names_.insert(dotted_name_of(type.name));
    return std::move(found);
  }

  Result<HeapGraph> graph() override {
    HR_TRY(found, input_->graph());
    for (const TypeInfo& type : found.types) type_names_.insert(dotted_name_of(type.name));
    for (const Root& root : found.roots) type_names_.insert(dotted_name_of(root.declaring_type));
    apply_app_patterns(patterns_, found);
    return std::move(found);
  }

  std::vector<AssemblyOrigin> assemblies() override {
    std::vector<AssemblyOrigin> found = input_->assemblies();
    overrule_assemblies(patterns_, found);
    return found;
  }

  Warnings warnings() const override {
    Warnings all = input_->warnings();
    std::vector<std::string> unmatched = patterns_;
    std::set<std::string> suggestions;
    const auto note = [&](const std::string& name, size_t suggested_length) {
      std::erase_if(unmatched, [&](const std::string& pattern) { return pattern_covers(pattern, name); });
      for (size_t end = suggested_length; end != std::string::npos && end > 0; end = name.rfind('.', end - 1))
        suggestions.insert(name.substr(0, end));
    };
    for (const AssemblyOrigin& assembly : input_->assemblies()) note(assembly.name, assembly.name.size());
    for (const std::string& name : type_names_) note(name, name.rfind('.'));
    // Last, because it reads the metadata of every assembly.
    if (!unmatched.empty()) {
      for (const std::string& name : input_->defined_types().classes) note(name, name.rfind('.'));
    }
    for (const std::string& pattern : unmatched) all.push_back(unmatched_pattern_warning(pattern, suggestions));
    return all;
  }

  const ProcessFacts& facts() const override { return input_->facts(); }
  DefinedTypes defined_types() override { return input_->defined_types(); }
  const ProcessDetails* details() override { return input_->details(); }
  const ThreadStates& thread_states() override { return input_->thread_states(); }
  std::vector<CodePlace> exception_trace(Address trace) override { return input_->exception_trace(trace); }
  Bytes memory_bytes() const override { return input_->memory_bytes(); }
  const AddressSpace* memory() const override { return input_->memory(); }
  const Target* target() const override { return input_->target(); }

 private:
  std::unique_ptr<HeapInput> input_;
  std::vector<std::string> patterns_;
  /// Of the types that were seen so far.
  std::set<std::string> type_names_;
};

}  // namespace

void apply_app_patterns(const std::vector<std::string>& patterns, HeapGraph& graph) {
  const auto overrule = [&](auto& code, std::string_view assembly, std::string_view source_name) {
    // A .gcdump's links inside a container are made up, and are no fields of the type that they are filed under.
    if (assembly.empty() && !is_outside_framework(code)) return;
    if (const auto origin = overruled_origin(patterns, origin_of(code), assembly, dotted_name_of(source_name)))
      set_origin(code, *origin);
  };
  overrule_assemblies(patterns, graph.assemblies);
  for (TypeInfo& type : graph.types) {
    overrule(type, type.method_assembly.empty() ? type.assembly : type.method_assembly, type.source_name);
    for (Link& link : type.links) {
      // The box of an async method has the method's name, but its own fields stay .NET's.
      const bool is_of_box = !type.method_assembly.empty() && link.assembly == type.assembly;
      overrule(link, link.assembly, is_of_box ? std::string_view() : link.declaring_type);
    }
  }
  for (Root& root : graph.roots) overrule(root, root.assembly, root.declaring_type);
}

std::unique_ptr<HeapInput> with_app_patterns(std::unique_ptr<HeapInput> input, std::vector<std::string> patterns) {
  if (patterns.empty()) return input;
  return std::make_unique<InputWithPatterns>(std::move(input), std::move(patterns));
}

}  // namespace heaproot
