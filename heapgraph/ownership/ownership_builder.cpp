#include "heapgraph/ownership/ownership_builder.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "heapgraph/ownership/heap_filer.h"

namespace heaproot {
namespace {

constexpr uint8_t kMostUnsteady = 9;

/// 0 if a count stays about the same, and up to kMostUnsteady as it changes more.
uint8_t unsteadiness(uint64_t before, uint64_t after) {
  const auto [low, high] = std::minmax(before, after);
  const uint64_t change = high - low;
  if ((change <= 4 && change <= low) || change * 100 < high) return 0;
  return static_cast<uint8_t>(1 + change * (kMostUnsteady - 1) / high);
}

/// A place's turn to file what waits at one of its doors. The smallest goes first.
struct Turn {
  Access door;
  uint8_t unsteadiness;
  bool framework_only;
  uint32_t cost;
  PlaceId place;

  auto operator<=>(const Turn&) const = default;
};

/// Roots of a later phase get only what those of earlier ones do not reach. Fields come before handles, because
/// they have names.
int phase_of(const Root& root) {
  const bool second = root.tier == RootTier::Precise ? root.kind == RootKind::Handle : root.kind == RootKind::Other;
  return 2 * static_cast<int>(root.tier) + static_cast<int>(second);
}

}  // namespace

struct OwnershipBuilder::State {
  State(size_t heap_count, Work given) : work(std::move(given)), tree{.heap_count = heap_count}, router(tree) {}

  void file(std::span<HeapFiler> filers) {
    constexpr int kPhases = 6;
    for (int phase = 0; phase < kPhases; ++phase) {
      for (HeapFiler& filer : filers) filer.offer_roots([&](const Root& root) { return phase_of(root) == phase; });
      for (schedule(filers); !turns.empty(); schedule(filers)) {
        const Turn turn = turns.top();
        turns.pop();
        if (filers.size() == 2) {
          HeapFiler::take_turns(filers[0], filers[1], turn.place, turn.door, work);
        } else {
          filers[0].take_turn(turn.place, turn.door);
        }
        if (++turn_count % 1024 == 0) work.report("Finding owners", filers.front().share_filed());
      }
    }
  }

  void schedule(std::span<HeapFiler> filers) {
    known_unsteadiness.resize(tree.places.size(), kMostUnsteady);
    for (HeapFiler& filer : filers) {
      for (const Route woken : filer.take_woken()) {
        const std::vector<Measure>& measures = tree.places[woken.place].measures;
        uint8_t& unsteady = known_unsteadiness[woken.place];
        if (filers.size() == 2) unsteady = unsteadiness(measures.front().references, measures.back().references);
        turns.push({woken.access, unsteady, unsteady > 0 && !is_application_path(woken.place), router.cost(woken.place),
                    woken.place});
      }
    }
  }

  bool is_application_path(PlaceId place) const {
    while (place != kTopPlace && !tree.step_of(place).in_application) place = tree.places[place].parent;
    return place != kTopPlace;
  }

  Work work;
  OwnershipTree tree;
  Router router;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  std::vector<uint8_t> known_unsteadiness;
  uint64_t turn_count = 0;
};

OwnershipBuilder::OwnershipBuilder(size_t heap_count, Work work)
    : state_(std::make_unique<State>(heap_count, std::move(work))) {}
OwnershipBuilder::~OwnershipBuilder() = default;

void OwnershipBuilder::add_ends(const HeapGraph& first, const HeapGraph& last) {
  std::array filers = {HeapFiler(first, 0, state_->tree, state_->router),
                       HeapFiler(last, state_->tree.heap_count - 1, state_->tree, state_->router)};
  state_->file(filers);
}

BulkArray<PlaceId> OwnershipBuilder::add(size_t position, const HeapGraph& graph) {
  std::array filers = {HeapFiler(graph, position, state_->tree, state_->router)};
  state_->file(filers);
  return filers.front().take_places();
}

OwnershipTree OwnershipBuilder::finish() { return std::move(state_->tree); }

}  // namespace heaproot
