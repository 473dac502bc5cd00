// libFuzzer's entry points. The program's name, fuzz_NAME, chooses the target, and the seeds are written into the
// folder that HEAPROOT_FUZZ_SEEDS names.
#include <fstream>

#include "tests/fuzz/targets.h"

namespace {

heaproot::fuzz::Target chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  for (const heaproot::fuzz::Target& target : heaproot::fuzz::all_targets()) {
    if (std::string_view(**arguments).ends_with(target.name)) chosen = target;
  }
  heaproot::fuzz::require(chosen.run != nullptr, "the program is named after a target");
  if (const char* folder = std::getenv("HEAPROOT_FUZZ_SEEDS")) {
    int number = 0;
    for (const std::string& seed : chosen.seeds())
      std::ofstream(std::string(folder) + "/seed-" + std::to_string(++number), std::ios::binary) << seed;
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    chosen.run({data, size});
  } catch (const std::bad_alloc&) {
    // The program turns this one into a message. It is no fault if it was thrown before the memory was taken.
    return -1;
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (chosen.mutate == nullptr) return LLVMFuzzerMutate(data, size, most);
  std::string input(data, data + size);
  std::mt19937_64 random(seed);
  chosen.mutate(input, random);
  return input.copy(reinterpret_cast<char*>(data), most);
}
}
// NOLINTEND(readability-identifier-naming)
