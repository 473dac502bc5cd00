#include "heapgraph/gcdump/root_markers.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <tuple>

#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/gcdump/type_spelling.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace heaproot::gcdump {
namespace {

constexpr std::string_view kStatic = "static var ";
constexpr std::string_view kThreadStatic = "thread static var ";
constexpr std::string_view kStack = "stack of thread ";
constexpr std::string_view kRuntimeTables = "runtime's tables";

struct KnownMarker {
  /// In lower case, since the tools and their versions differ in that and in the words around it.
  std::string_view keyword;
  RootKind kind;
  RootTier tier;
  std::string_view name;
};

/// The first that matches decides.
constexpr std::array kKnownMarkers = {
    KnownMarker{"thread static", RootKind::ThreadStatic, RootTier::Precise, "thread statics"},
    KnownMarker{"static", RootKind::Static, RootTier::Precise, "statics"},
    KnownMarker{"local var", RootKind::Stack, RootTier::Conservative, "stack"},
    KnownMarker{"stack", RootKind::Stack, RootTier::Conservative, "stack"},
    KnownMarker{"finaliz", RootKind::Finalizer, RootTier::Runtime, "finalization queue"},
    // The file has the values without their keys, so any other owner is a better answer.
    KnownMarker{"dependent", RootKind::Handle, RootTier::Runtime, "dependent handle"},
    KnownMarker{"async", RootKind::Handle, RootTier::Precise, "async pinned handle"},
    KnownMarker{"pinn", RootKind::Handle, RootTier::Precise, "pinned handle"},
    KnownMarker{"strong", RootKind::Handle, RootTier::Precise, "strong handle"},
    KnownMarker{"sized", RootKind::Handle, RootTier::Precise, "sized-ref handle"},
    KnownMarker{"com/winrt", RootKind::Handle, RootTier::Conservative, "ref-counted handle"},
    KnownMarker{"count", RootKind::Handle, RootTier::Conservative, "ref-counted handle"},
    KnownMarker{"handle", RootKind::Handle, RootTier::Runtime, "other handle"},
};

/// Nothing if what the marker holds is not alive for that.
std::optional<Root> root_named(std::string_view name, RootKind parent) {
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  const bool per_thread = parent == RootKind::ThreadStatic || name.starts_with("thread ");
  const RootKind static_kind = per_thread ? RootKind::ThreadStatic : RootKind::Static;
  if (name.starts_with(kStatic) || name.starts_with(kThreadStatic)) {
    name.remove_prefix(name.find(kStatic) + kStatic.size());
    const size_t dot = name.ends_with("k__BackingField") ? name.rfind(".<") : name.rfind('.');
    if (dot == std::string_view::npos) return Root{static_kind, RootTier::Precise, "", fmt::format("static {}", name)};
    return Root{static_kind, RootTier::Precise, std::string(name.substr(0, dot)), std::string(name.substr(dot + 1))};
  }
  if ((name.starts_with("static ") || name.starts_with("thread static ")) && !name.ends_with("static vars"))
    return Root{static_kind, RootTier::Precise, "", std::string(name)};

  const std::string lower = ascii_lowercase(name);
  if (contains(lower, "weak") || contains(lower, "not reachable")) return std::nullopt;
  const auto* known =
      std::ranges::find_if(kKnownMarkers, [&](const KnownMarker& marker) { return contains(lower, marker.keyword); });
  if (known == kKnownMarkers.end()) return Root{RootKind::Other, RootTier::Runtime, "", std::string(name)};
  Root root{known->kind, known->tier, "", std::string(known->name)};
  if (name.starts_with(kStack)) std::from_chars(name.data() + kStack.size(), name.data() + name.size(), root.thread_id);
  return root;
}

/// Mono, PerfView's reader of dumps and heaproot name a static after the type that declares it. CoreCLR's events name
/// it after the type of its value, and then only the field's name is of any use.
bool statics_are_named_by_value(const HeapDump& dump, const HeapGraph& graph, const std::vector<Root>& roots) {
  int64_t votes = 0;
  for (const Root& root : roots) {
    if (root.declaring_type.empty()) continue;
    votes += respell(root.declaring_type) == graph.type_of(root.targets.front()).name ? 1 : -1;
  }
  return votes > 0 && dump.tool != kOwnTool;
}

/// A static whose declaring type is unknown is taken to be the code of whoever wrote its value's type or an argument of
/// it.
AssemblyGuesser::Guess guess_by_value(const TypeInfo& value, std::string_view name, const AssemblyGuesser& guesser) {
  AssemblyGuesser::Guess best{value.assembly, origin_of(value)};
  for (const std::string_view argument : generic_arguments(name)) {
    if (AssemblyGuesser::Guess guess = guesser.guess(argument); guess.origin < best.origin) best = std::move(guess);
  }
  return best;
}

void name_statics(const HeapDump& dump, const HeapGraph& graph, const AssemblyGuesser& guesser,
                  std::vector<Root>& roots) {
  const bool by_value = statics_are_named_by_value(dump, graph, roots);
  for (Root& root : roots) {
    if (root.declaring_type.empty()) continue;
    if (dump.tool != kOwnTool) root.declaring_type = respell(root.declaring_type);
    const AssemblyGuesser::Guess guess =
        by_value ? guess_by_value(graph.type_of(root.targets.front()), root.declaring_type, guesser)
                 : guesser.guess(root.declaring_type);
    set_origin(root, guess.origin);
    root.assembly = guess.assembly;
    if (!by_value) continue;
    root.name = fmt::format("{} {} {}", root.kind == RootKind::Static ? "static" : "thread static",
                            short_type_name(root.declaring_type), source_field_name(root.name));
    root.declaring_type.clear();
  }
}

/// The runtime keeps statics in arrays that handles hold. As equals of the statics, those would share all they own.
void set_static_arrays_apart(const HeapGraph& graph, std::vector<Root>& roots) {
  Bitset is_static(graph.node_count());
  for (const Root& root : roots) {
    if (root.kind != RootKind::Static && root.kind != RootKind::ThreadStatic) continue;
    for (const NodeId target : root.targets) is_static.set(target);
  }
  Root tables{RootKind::Other, RootTier::Runtime, "", std::string(kRuntimeTables)};
  for (Root& root : roots) {
    if (root.kind != RootKind::Handle || root.tier != RootTier::Precise) continue;
    std::erase_if(root.targets, [&](NodeId node) {
      const bool holds_statics =
          graph.type_of(node).name == well_known::kObjectArray &&
          std::ranges::any_of(graph.references(node), [&](NodeId target) { return is_static.test(target); });
      if (holds_statics) tables.targets.push_back(node);
      return holds_statics;
    });
  }
  roots.push_back(std::move(tables));
}

std::vector<Root> merged(std::vector<Root> roots) {
  const auto key = [](const Root& root) {
    return std::tie(root.tier, root.kind, root.declaring_type, root.name, root.thread_id);
  };
  std::ranges::stable_sort(roots, {}, key);
  std::vector<Root> distinct;
  for (Root& root : roots) {
    if (root.targets.empty()) continue;
    if (distinct.empty() || key(distinct.back()) != key(root)) {
      distinct.push_back(std::move(root));
    } else {
      distinct.back().targets.insert(distinct.back().targets.end(), root.targets.begin(), root.targets.end());
    }
  }
  return distinct;
}

}  // namespace

std::vector<Root> read_roots(const HeapDump& dump, const HeapGraph& graph, std::span<const NodeId> node_ids,
                             const AssemblyGuesser& guesser) {
  if (node_ids[dump.root] != kNoNode)
    return {Root{.tier = RootTier::Runtime, .name = "root", .targets = {node_ids[dump.root]}}};
  std::vector<Root> roots;
  Bitset seen(dump.node_count);
  seen.set(dump.root);
  std::vector<std::pair<NodeIndex, RootKind>> pending = {{dump.root, RootKind::Other}};
  while (!pending.empty()) {
    const auto [index, parent] = pending.back();
    pending.pop_back();
    Node marker = dump.node(index);
    std::optional<Root> root = root_named(dump.types[marker.type].name, parent);
    if (!root) continue;
    for (uint32_t left = marker.child_count; left > 0; --left) {
      const NodeIndex child = marker.next_child();
      if (node_ids[child] != kNoNode) {
        root->targets.push_back(node_ids[child]);
      } else if (seen.insert(child)) {
        pending.emplace_back(child, root->kind);
      }
    }
    if (!root->targets.empty()) roots.push_back(std::move(*root));
  }
  name_statics(dump, graph, guesser, roots);
  if (dump.tool != kOwnTool) set_static_arrays_apart(graph, roots);
  return merged(std::move(roots));
}

std::string_view group_marker(RootKind kind) {
  switch (kind) {
    case RootKind::Static: return "[static vars]";
    case RootKind::ThreadStatic: return "[thread static vars]";
    case RootKind::Stack: return "[local vars]";
    default: return "[other roots]";
  }
}

std::string root_marker(const Root& root) {
  if (root.declaring_type.empty()) return fmt::format("[{}]", root_label(root));
  return fmt::format("[{}{}.{}]", kStatic, root.declaring_type, root.name);
}

}  // namespace heaproot::gcdump
