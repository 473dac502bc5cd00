// Checksums would turn every mutation away, so an input is the content of the blocks, which is packed here. One that
// starts as a snapshot does is taken as it is.
#include "dumpreader/sources/input_file.h"
#include "heapgraph/snapshot/block_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::fuzz {
namespace {

constexpr std::string_view kNextBlock = "<block>";

bool run_snapshot(ByteView input) {
  std::string_view rest = as_text(input);
  if (rest.starts_with(kSnapshotSignature)) return ask_about_heap(file_of(input), input.size());
  std::vector<PackedBlock> blocks;
  for (size_t end = 0; (end = rest.find(kNextBlock)) != std::string_view::npos;
       rest.remove_prefix(end + kNextBlock.size()))
    blocks.push_back(PackedBlock::pack(as_bytes(rest.substr(0, end))));
  // What follows the last block only chooses the question.
  return ask_about_heap(file_of(join_blocks(kSnapshotVersion, blocks)), rest.size());
}

std::vector<std::string> snapshot_seeds() {
  const testing::ScratchFolder folder;
  const std::string path = folder.path("seed");
  std::vector<std::string> seeds;
  for (unsigned seed = 0; seed < 4; ++seed) {
    write_snapshot_file(seed_snapshot(seed / 2, seed % 2 == 1), path, {}).value();
    const BlockFile stored = read_blocks(File::open(path).value(), kSnapshotVersion).value();
    std::string blocks;
    for (const PackedBlock& block : stored.blocks) {
      std::vector<uint8_t> content;
      block.unpack(content);
      blocks.append(as_text(content)).append(kNextBlock);
    }
    for (size_t turn = 0; turn < 8; ++turn) seeds.push_back(blocks + std::string(turn, '.'));
  }
  seeds.push_back(testing::read_whole(path));
  return seeds;
}

}  // namespace

Target snapshot_target() { return {"snapshot", run_snapshot, snapshot_seeds}; }

}  // namespace heaproot::fuzz
