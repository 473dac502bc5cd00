#include "heapgraph/origin/own_places.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/origin/classifier.h"

namespace heaproot {

Origin origin_of_place(const CodePlace& place, std::span<const AssemblyOrigin> assemblies) {
  const AssemblyOrigin* assembly = find_assembly(assemblies, place.assembly);
  return assembly != nullptr ? assembly->origin : Origin::Framework;
}

const CodePlace* innermost_own_place(const ThreadStates& states, std::span<const uint32_t> frames,
                                     std::span<const AssemblyOrigin> assemblies) {
  const CodePlace* best = nullptr;
  Origin best_origin = Origin::Framework;
  for (const uint32_t frame : frames) {
    const Origin origin = origin_of_place(states.places[frame], assemblies);
    if (origin == Origin::Application) return &states.places[frame];
    if (best != nullptr && origin >= best_origin) continue;
    best = &states.places[frame];
    best_origin = origin;
  }
  return best;
}

bool is_pool_worker(const ThreadStates& states, const ThreadStack& thread) {
  return std::ranges::any_of(std::views::reverse(thread.frames), [&](uint32_t frame) {
    const std::string& method = states.places[frame].method;
    return method == well_known::kWorkerThreadStart || method == well_known::kDispatchWorkItems;
  });
}

std::string place_text(const CodePlace& place) {
  return place.line == 0 ? place.method : fmt::format("{} ({}:{})", place.method, base_name(place.file), place.line);
}

}  // namespace heaproot
