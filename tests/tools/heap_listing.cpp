// Prints a whole graph as text, for comparison with ClrMD and with what a fixture planted.
//   objects: address, size, type, and the sorted addresses of its references
//   fields:  address, field path, target
//   roots:   kind, tier, label, target
//   counts:  address, entries
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "heapgraph/heap_input.h"
#include "heapgraph/input/open_input.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace {

using namespace heaproot;

void print_objects(const HeapGraph& graph) {
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    std::vector<Address> targets;
    for (const NodeId target : graph.references(node)) targets.push_back(graph.address_of(target));
    std::ranges::sort(targets);
    fmt::print("{:x}\t{}\t{}\t{:x}\n", graph.address_of(node), graph.sizes[node], graph.type_of(node).name,
               fmt::join(targets, " "));
  }
}

void print_fields(const HeapGraph& graph) {
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      const Link& link = graph.link_of(node, edge);
      fmt::print("{:x}\t{}\t{:x}\n", graph.address_of(node),
                 link.kind == LinkKind::Field ? link.path : link_label(link), graph.address_of(graph.targets[edge]));
    }
  }
}

void print_roots(const HeapGraph& graph) {
  for (const Root& root : graph.roots) {
    for (const NodeId target : root.targets) {
      fmt::print("{}\t{}\t{}\t{:x}\n", root_kind_name(root.kind), static_cast<int>(root.tier), root_label(root),
                 graph.address_of(target));
    }
  }
}

int run(std::string_view what, const std::string& path) {
  auto input = open_heap_input(path, {.work = {.threads = 2}});
  const auto graph = input.and_then([](auto& opened) { return opened->graph(); });
  if (!graph) {
    fmt::print(stderr, "{}\n", graph.error().message);
    return 3;
  }
  if (what == "objects") print_objects(*graph);
  if (what == "fields") print_fields(*graph);
  if (what == "roots") print_roots(*graph);
  if (what == "counts") {
    for (const EntryCount entry : graph->entry_counts)
      fmt::print("{:x}\t{}\n", graph->address_of(entry.node), entry.count);
  }
  for (const Warning& warning : (*input)->warnings()) fmt::print(stderr, "{}: {}\n", warning.code, warning.message);
  return 0;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a test tool may abort.
int main(int argc, char** argv) {
  if (argc == 3) return run(argv[1], argv[2]);
  fmt::print(stderr, "usage: heap_listing objects|fields|roots|counts DUMP\n");
  return 2;
}
