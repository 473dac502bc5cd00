// The runtime's structures. No small file has a runtime in it, so an input is a list of changes to a committed dump:
// a byte that chooses the dump, then pairs of an address and the 8 bytes to put there.
#include "analysis/threads/deadlocks.h"
#include "dumpreader/sources/elf_core.h"
#include "dumpreader/sources/input_file.h"
#include "dumpreader/sources/minidump.h"
#include "heapgraph/builder/target_input.h"
#include "heapgraph/process_details.h"
#include "tests/fuzz/targets.h"
#include "tests/support/altered_memory.h"
#include "tests/support/built_minidump.h"

namespace heaproot::fuzz {
namespace {

constexpr size_t kChangeSize = 16;
/// As a value, it takes the page away instead.
constexpr uint64_t kMissingPage = 0xDEAD'0000'0000'DEAD;

const heaproot::Target& committed_dump(uint8_t choice) {
  const auto open = [](auto reader, const char* path) {
    return reader(open_input_file(path, {}).value().file).value();
  };
  static const std::array kDumps = {open(open_elf_core, HEAPROOT_FIXTURES "/dumps/shop-before.core.zst"),
                                    open(open_minidump, HEAPROOT_FIXTURES "/dumps/zoo-win-x64.dmp.zst")};
  return kDumps[choice % 2];
}

uint64_t word_at(const heaproot::Target& dump, Address address) {
  std::array<uint8_t, 8> bytes{};
  dump.memory->read(address, bytes);
  return load<uint64_t>(bytes.data());
}

enum class Part : uint8_t { Heap, Stacks };

bool read_changed_dump(ByteView input, Part part, std::vector<AddressRange>* log) {
  Cursor changes(input);
  const uint8_t choice = changes.u8();
  const heaproot::Target& dump = committed_dump(choice);
  std::map<Address, uint8_t> flips;
  AddressRange hole;
  while (changes.fits(1, kChangeSize)) {
    const Address address = changes.u64();
    const uint64_t value = changes.u64();
    if (value == kMissingPage) hole = {align_down(address, 4096), align_down(address, 4096) + 4096};
    for (uint64_t index = 0, rest = value ^ word_at(dump, address); rest != 0; ++index, rest >>= 8)
      flips[address + index] = static_cast<uint8_t>(rest);
  }
  const Bytes missing = (choice & 2) != 0 ? 4096 : 0;
  const auto heap =
      open_target_input(testing::altered_target(dump, std::move(flips), hole, log, missing), {"dump"}, {});
  if (part == Part::Stacks) {
    // Only what the walk itself reads is worth changing.
    if (log != nullptr) log->clear();
    const ThreadStates& states = heap->thread_states();
    find_deadlocks(states);
    for (const ThreadStack& thread : states.threads) {
      for (const uint32_t frame : thread.frames) require(frame < states.places.size(), "a frame has a place");
      heap->exception_trace(dump.threads.front().stack_pointer + 8 * input.size());
    }
    return states.were_read();
  }
  const Result<HeapGraph> graph = heap->graph();
  if (!graph) return false;
  if ((choice & 4) != 0) heap->details();
  if (choice % 32 >= 30) heap->defined_types();
  heap->warnings();
  for (NodeId node = 0; node < graph->node_count(); ++node) {
    const size_t links = graph->type_of(node).links.size();
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; ++edge)
      require(graph->targets[edge] < graph->node_count() && graph->labels[edge] < links, "an edge is whole");
  }
  return true;
}

/// What a sound run reads, in small reads for the most part: the runtime's structures rather than the objects.
const std::vector<AddressRange>& places_read(uint8_t choice, Part part) {
  static std::map<std::pair<int, Part>, std::vector<AddressRange>> logs;
  const std::array<uint8_t, 1> unchanged = {static_cast<uint8_t>(choice % 2 + 4)};
  std::vector<AddressRange>& log = logs[{choice % 2, part}];
  if (log.empty()) read_changed_dump(unchanged, part, &log);
  return log;
}

template <Part kPart>
void mutate_changes(std::string& input, std::mt19937_64& random) {
  input.resize(input.empty() ? 1 : input.size() - (input.size() - 1) % kChangeSize);
  if (random() % 8 == 0) input[0] = static_cast<char>(input[0] ^ (random() & 30));
  if (const size_t count = input.size() / kChangeSize; count > 0 && random() % 2 == 0)
    input.erase(1 + random() % count * kChangeSize, (1 + random() % count) * kChangeSize);
  const heaproot::Target& dump = committed_dump(input[0]);
  const std::vector<AddressRange>& places = places_read(input[0], kPart);
  for (uint64_t left = uint64_t{1} << (random() % 10); left > 0; --left) {
    const AddressRange place = places[random() % places.size()];
    const auto somewhere = [&] { return align_down(place.start + random() % place.size(), 8); };
    Address address = somewhere();
    for (int tries = 0; tries < 8 && word_at(dump, address) == 0; ++tries) address = somewhere();
    const uint64_t old = word_at(dump, address);
    // A pointer to itself or to a neighbour makes cycles, which random bytes never do.
    const std::array<uint64_t, 10> values = {0,
                                             UINT64_MAX,
                                             old ^ (uint64_t{1} << (random() % 64)),
                                             old ^ (uint64_t{1} << (random() % 32)),
                                             old | (uint64_t{0x7FFF'FFFF} << (random() % 2 * 32)),
                                             old + 8 * (random() % 16) - 64,
                                             address - 8 * (random() % 12),
                                             word_at(dump, somewhere()),
                                             word_at(dump, somewhere()),
                                             random() % 8 == 0 ? kMissingPage : random()};
    input += testing::packed(address, values[random() % values.size()]);
  }
}

}  // namespace

Target clr_target() {
  return {"clr", [](ByteView input) { return read_changed_dump(input, Part::Heap, nullptr); },
          [] { return std::vector<std::string>{"\4", "\5"}; }, mutate_changes<Part::Heap>};
}

Target stacks_target() {
  return {"stacks", [](ByteView input) { return read_changed_dump(input, Part::Stacks, nullptr); },
          [] { return std::vector<std::string>{"\4", "\5"}; }, mutate_changes<Part::Stacks>};
}

}  // namespace heaproot::fuzz
