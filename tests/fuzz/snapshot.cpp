// Checksums would turn every mutation away, so an input is the content of the blocks, which is packed here. One that
// starts as a snapshot does is taken as it is.
#include "dumpreader/sources/input_file.h"
#include "heapgraph/index/index_writer.h"
#include "heapgraph/snapshot/block_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/graph_sketch.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::fuzz {
namespace {

constexpr std::string_view kNextBlock = "<block>";

constexpr std::string_view kIndexFollows = "<index>";

/// Takes the blocks off the start of `text`.
std::string container_of(std::string_view& text, uint32_t version) {
  std::vector<PackedBlock> blocks;
  for (size_t end = 0; (end = text.find(kNextBlock)) != std::string_view::npos;
       text.remove_prefix(end + kNextBlock.size()))
    blocks.push_back(PackedBlock::pack(as_bytes(text.substr(0, end))));
  return std::string(as_text(join_blocks(version, blocks)));
}

std::string contents_of(const std::vector<PackedBlock>& blocks) {
  std::string text;
  for (const PackedBlock& block : blocks) {
    std::vector<uint8_t> content;
    block.unpack(content);
    text.append(as_text(content)).append(kNextBlock);
  }
  return text;
}

bool run_snapshot(ByteView input) {
  std::string_view rest = as_text(input);
  if (rest.starts_with(kSnapshotSignature)) return ask_about_heap(file_of(input), input.size());
  const std::string file = container_of(rest, kSnapshotVersion);
  // What follows the last block only chooses the question.
  return ask_about_heap(file_of(as_bytes(file)), rest.size());
}

bool run_index(ByteView input) {
  const size_t middle = as_text(input).find(kIndexFollows);
  if (middle == std::string_view::npos) return ask_about_heap(file_of(input), input.size() % 4);
  std::string_view snapshot = as_text(input).substr(0, middle);
  std::string_view rest = as_text(input).substr(middle + kIndexFollows.size());
  const std::string file =
      std::string(kIndexSignature) + container_of(snapshot, kSnapshotVersion) + container_of(rest, kIndexVersion);
  // The first four questions are those that an index has ready.
  return ask_about_heap(file_of(as_bytes(file)), rest.size() * 8 + rest.size() % 4);
}

std::vector<std::string> index_seeds() {
  const testing::ScratchFolder folder;
  const std::string path = folder.path("seed");
  std::vector<std::string> seeds;
  for (unsigned seed = 0; seed < 4; ++seed) {
    Snapshot snapshot = seed_snapshot(seed / 2, seed == 1);
    std::mt19937 random(seed);
    if (seed == 3) snapshot.graph = testing::shaped_graph(testing::Shape::InterleavedShop, 140, random);
    write_index_file(snapshot, path, {}, 64).value();
    const BlockFile stored = read_blocks(File::open(path).value(), kSnapshotVersion, kIndexSignature.size()).value();
    const std::string blocks =
        contents_of(stored.blocks).append(kIndexFollows) + contents_of(pack_index(snapshot.graph, {}, 64));
    for (size_t turn = 0; turn < 8; ++turn) seeds.push_back(blocks + std::string(turn, '.'));
  }
  seeds.push_back(testing::read_whole(path));
  return seeds;
}

std::vector<std::string> snapshot_seeds() {
  const testing::ScratchFolder folder;
  const std::string path = folder.path("seed");
  std::vector<std::string> seeds;
  for (unsigned seed = 0; seed < 4; ++seed) {
    write_snapshot_file(seed_snapshot(seed / 2, seed % 2 == 1), path, {}).value();
    const BlockFile stored = read_blocks(File::open(path).value(), kSnapshotVersion).value();
    const std::string blocks = contents_of(stored.blocks);
    for (size_t turn = 0; turn < 8; ++turn) seeds.push_back(blocks + std::string(turn, '.'));
  }
  seeds.push_back(testing::read_whole(path));
  return seeds;
}

}  // namespace

Target snapshot_target() { return {"snapshot", run_snapshot, snapshot_seeds}; }
Target index_target() { return {"index", run_index, index_seeds}; }

}  // namespace heaproot::fuzz
