#include "heapgraph/pprof/pprof_writer.h"

#include <protozero/pbf_writer.hpp>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// In a heap with more owner paths, those with less than this part of it are summed up in the path above.
constexpr size_t kMostStacks = 50'000;

// The numbers of the fields in profile.proto.
constexpr protozero::pbf_tag_type kSampleType = 1, kSample = 2, kMapping = 3, kLocation = 4, kFunction = 5,
                                  kStringTable = 6, kPeriodType = 11, kPeriod = 12, kComment = 13,
                                  kDefaultSampleType = 14;

/// Objects, their bytes, and the bytes of their native blocks.
using SampleValues = std::array<uint64_t, 3>;

class ProfileWriter {
 public:
  explicit ProfileWriter(const std::string& program) {
    string_id("");
    // The first two as in Go's heap profiles, by which the servers know them.
    add_value_type(kSampleType, "inuse_objects", "count");
    add_value_type(kSampleType, "inuse_space", "bytes");
    add_value_type(kSampleType, "native_space", "bytes");
    add_value_type(kPeriodType, "space", "bytes");
    profile_.add_uint64(kPeriod, 1);
    profile_.add_uint64(kDefaultSampleType, string_id("inuse_space"));
    const uint64_t file = string_id(program);
    protozero::pbf_writer mapping(profile_, kMapping);
    mapping.add_uint64(1, kOnlyMapping);
    mapping.add_uint64(5, file);
    mapping.add_bool(7, true);  // It has functions, so pprof looks for no symbols.
  }

  void add_comment(const std::string& text) { profile_.add_uint64(kComment, string_id(text)); }

  /// A location and its function, which both have the number of their name.
  uint64_t frame(const std::string& name) {
    const uint64_t id = string_id(name.empty() ? "[unnamed]" : name);
    if (!frames_.insert(id).second) return id;
    {
      // With no system name, or pprof would strip the generic arguments as it does those of C++.
      protozero::pbf_writer function(profile_, kFunction);
      function.add_uint64(1, id);
      function.add_uint64(2, id);
    }
    protozero::pbf_writer location(profile_, kLocation);
    location.add_uint64(1, id);
    location.add_uint64(2, kOnlyMapping);
    protozero::pbf_writer(location, 4).add_uint64(1, id);
    return id;
  }

  /// `stack` starts at the leaf.
  void add_sample(const std::vector<uint64_t>& stack, const SampleValues& values) {
    protozero::pbf_writer sample(profile_, kSample);
    sample.add_packed_uint64(1, stack.begin(), stack.end());
    sample.add_packed_uint64(2, values.begin(), values.end());
  }

  const std::string& bytes() const { return bytes_; }

 private:
  static constexpr uint64_t kOnlyMapping = 1;

  uint64_t string_id(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) profile_.add_string(kStringTable, printable(text));
    return entry->second;
  }

  void add_value_type(protozero::pbf_tag_type field, const std::string& type, const std::string& unit) {
    const std::array ids = {string_id(type), string_id(unit)};
    protozero::pbf_writer value_type(profile_, field);
    value_type.add_uint64(1, ids[0]);
    value_type.add_uint64(2, ids[1]);
  }

  std::string bytes_;
  protozero::pbf_writer profile_{bytes_};
  std::unordered_map<std::string, uint64_t> strings_;
  std::unordered_set<uint64_t> frames_;
};

SampleValues values_of(const TypeShare& share) { return {share.count[0], share.bytes[0], share.native[0]}; }

void add_values(SampleValues& sum, const SampleValues& more) {
  for (size_t index = 0; index < sum.size(); ++index) sum[index] += more[index];
}

void add_samples(const OwnershipTree& tree, ProfileWriter& profile) {
  const std::vector<OwnerPathId> paths = tree.subtree(kTopPath);
  std::vector<SampleValues> beneath(tree.paths.size());
  for (const OwnerPathId path : std::views::reverse(paths)) {
    if (path == kTopPath) continue;
    for (const TypeShare& share : tree.paths[path].types) add_values(beneath[path], values_of(share));
    add_values(beneath[tree.paths[path].parent], beneath[path]);
  }
  const auto weight = [&](OwnerPathId path) { return beneath[path][1] + beneath[path][2]; };
  const Bytes least = paths.size() > kMostStacks ? weight(kTopPath) / kMostStacks : 0;
  std::vector<uint64_t> frames(tree.paths.size());
  for (const OwnerPathId path : paths) {
    if (weight(path) < least) continue;
    if (path != kTopPath) frames[path] = profile.frame(label_of(tree.step_of(path)));
    std::vector<uint64_t> stack(1);
    for (OwnerPathId step = path; step != kTopPath; step = tree.paths[step].parent) stack.push_back(frames[step]);
    const auto add = [&](const std::string& leaf, const SampleValues& values) {
      if (values == SampleValues()) return;
      stack.front() = profile.frame(leaf);
      profile.add_sample(stack, values);
    };
    SampleValues small{};
    for (const OwnerPathId child : tree.paths[path].children) {
      if (weight(child) < least) add_values(small, beneath[child]);
    }
    add("[other]", small);
    if (path == kTopPath) continue;
    for (const TypeShare& share : tree.paths[path].types) add(tree.types[share.type].source_name, values_of(share));
  }
}

std::vector<uint8_t> gzipped(ByteView bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup(&stream, deflateEnd);
  std::vector<uint8_t> packed(deflateBound(&stream, static_cast<uLong>(bytes.size())));
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

Result<Bytes> write_pprof_file(const Snapshot& snapshot, const std::string& path, const Work& work) {
  OwnershipBuilder builder(1, work);
  builder.add(0, snapshot.graph);
  const ProcessFacts& facts = snapshot.facts;
  ProfileWriter profile(facts.runtime && !facts.runtime->program.empty() ? facts.runtime->program : facts.executable);
  for (const Warning& warning : snapshot.warnings) profile.add_comment(warning.code + ": " + warning.message);
  add_samples(builder.finish(), profile);
  const std::vector<uint8_t> packed = gzipped(as_bytes(profile.bytes()));
  HR_CHECK(replace_file(path, packed, kOwnerOnly));
  return packed.size();
}

}  // namespace heaproot
