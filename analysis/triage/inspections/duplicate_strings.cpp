#include <fmt/core.h>

#include <bit>

#include "analysis/heaps/address_text.h"
#include "analysis/triage/inspections/inspections.h"
#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"

namespace heaproot {
namespace {

/// Strings lie close together, so one read of this size serves many.
constexpr size_t kWindow = 64 * kKiB;
/// How many strings ahead a slot of the hash table is prefetched, to cover the time of a cache miss.
constexpr size_t kLookAhead = 16;

struct StringCopies {
  /// Of the length and the characters. Among a billion strings, two share one by chance once in 37 heaps.
  uint64_t hash = 0;
  NodeId first = 0;
  uint32_t count = 0;
};

/// The live strings in address order, but for those that the dump lacks. It passes over all objects, because that
/// yields each address in constant time, whereas the set of strings would need a search for each.
BulkVector<StringCopies> hash_strings(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  const auto type = std::ranges::find(graph.types, well_known::kString, &TypeInfo::name);
  const auto string_type = static_cast<TypeId>(type - graph.types.begin());
  BulkVector<StringCopies> strings;
  std::vector<uint8_t> window(kWindow);
  AddressRange held;
  graph.addresses.for_each(0, graph.node_count(), graph.sizes, [&](NodeId node, Address address) {
    if (graph.node_types[node] != string_type || !context.is_live(node)) return;
    // From the length on. The size counts a header that lies before the object.
    const AddressRange own{address + graph.pointer_size, address + graph.sizes[node] - graph.pointer_size};
    if (own.end > held.end) {
      window.resize(std::max<size_t>(kWindow, own.size()));
      held = {own.start, own.start + context.memory->read(own.start, window)};
      if (own.end > held.end) return;
    }
    strings.push_back(
        {std::hash<std::string_view>()(as_text(ByteView(window).subspan(own.start - held.start, own.size()))), node,
         1});
  });
  return strings;
}

}  // namespace

Findings inspect_strings(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  const BulkVector<StringCopies> strings = hash_strings(context);
  // Open addressing, at most four fifths full.
  BulkArray<StringCopies> table(std::bit_ceil(strings.size() + strings.size() / 4 + 1));
  const size_t mask = table.size() - 1;
  std::vector<ObjectTally> by_owner_path(context.owners.paths.size());
  ObjectTally copies;
  for (size_t index = 0; index < strings.size(); ++index) {
    if (index + kLookAhead < strings.size()) prefetch(&table[strings[index + kLookAhead].hash & mask]);
    const StringCopies& string = strings[index];
    size_t slot = string.hash & mask;
    while (table[slot].count != 0 && table[slot].hash != string.hash) slot = (slot + 1) & mask;
    if (table[slot].count == 0) {
      table[slot] = string;
      continue;
    }
    ++table[slot].count;
    copies.add(string.first, 1, graph.sizes[string.first]);
    by_owner_path[context.owner_paths[string.first]].add(string.first, 1, graph.sizes[string.first]);
  }
  if (!context.is_significant(copies.bytes)) return {};

  const NodeId example = std::ranges::max(by_owner_path, {}, &ObjectTally::bytes).example;
  Finding finding{
      .code = FindingCode::DuplicateStrings,
      .subject = context.holder_of(example),
      .message = fmt::format("{} are copies of others, most of them in {}.", format_count(copies.count, "string"),
                             context.holder_of(example)),
      .bytes = copies.bytes,
      .count = copies.count,
      .path = context.path_to(example),
      .advice = "Share equal strings where they are read, through a dictionary of those seen, or use an enum."};
  std::vector<StringCopies> worst;
  std::ranges::copy_if(table, std::back_inserter(worst), [](const StringCopies& entry) { return entry.count > 1; });
  const auto end = worst.begin() + static_cast<ptrdiff_t>(std::min(worst.size(), kMostExamples));
  std::ranges::partial_sort(worst, end, std::greater(), [&](const StringCopies& entry) {
    return std::pair((entry.count - 1) * graph.sizes[entry.first], entry.first);
  });
  for (const StringCopies& entry : std::span(worst.begin(), end)) {
    const std::string what =
        context.text(entry.first).value_or(fmt::format("the string at {}", address_text(graph, entry.first)));
    finding.evidence.push_back(fmt::format("{} copies of {}, {} each", format_count(entry.count), what,
                                           format_bytes(graph.sizes[entry.first])));
  }
  return {std::move(finding)};
}

}  // namespace heaproot
