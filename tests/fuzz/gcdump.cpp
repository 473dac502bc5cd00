#include "heapgraph/gcdump/gcdump.h"

#include <numeric>

#include "heapgraph/gcdump/heap_dump.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::fuzz {
namespace {

bool run_gcdump(ByteView input) {
  return ask_about_heap(file_of(input), std::accumulate(input.begin(), input.end(), size_t{0}));
}

std::vector<std::string> gcdump_seeds() {
  const testing::ScratchFolder folder;
  std::vector<std::string> seeds;
  for (unsigned seed = 0; seed < 4; ++seed) {
    write_gcdump_file(seed_snapshot(seed / 2, seed % 2 == 1), folder.path("seed"), {}).value();
    std::string bytes = seeds.emplace_back(testing::read_whole(folder.path("seed")));
    // The names and roots of other tools' files take more work to read.
    bytes.at(bytes.rfind(gcdump::kOwnTool)) = 'x';
    seeds.push_back(std::move(bytes));
  }
  return seeds;
}

}  // namespace

Target gcdump_target() { return {"gcdump", run_gcdump, gcdump_seeds}; }

}  // namespace heaproot::fuzz
