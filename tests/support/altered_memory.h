// A real dump with some bytes changed and one range missing.
#pragma once

#include <map>

#include "dumpreader/sources/target.h"

namespace heaproot::testing {

class AlteredMemory final : public AddressSpace {
 public:
  AlteredMemory(const AddressSpace& real, std::map<Address, uint8_t> flips, AddressRange hole,
                std::vector<AddressRange>* log = nullptr)
      : real_(real), flips_(std::move(flips)), hole_(hole), log_(log) {}

  size_t read(Address address, ByteBuffer out) const override {
    if (hole_.contains(address)) return 0;
    if (address < hole_.start) out = out.first(std::min<Bytes>(out.size(), hole_.start - address));
    const size_t count = real_.read(address, out);
    for (auto flip = flips_.lower_bound(address); flip != flips_.end() && flip->first - address < count; ++flip) {
      out[flip->first - address] ^= flip->second;
    }
    if (log_ != nullptr && count > 0) log_->push_back({address, address + count});
    return count;
  }

  std::vector<AddressRange> captured(AddressRange range) const override {
    std::vector<AddressRange> parts = real_.captured({range.start, std::min(range.end, hole_.start)});
    for (const AddressRange part : real_.captured({std::max(range.start, hole_.end), range.end})) parts.push_back(part);
    return parts;
  }

 private:
  const AddressSpace& real_;
  std::map<Address, uint8_t> flips_;
  AddressRange hole_;
  std::vector<AddressRange>* log_;
};

/// `flips` are bits to invert. `log` gets each range that is read.
inline Target altered_target(const Target& real, std::map<Address, uint8_t> flips, AddressRange hole,
                             std::vector<AddressRange>* log, Bytes missing_bytes) {
  return {.format = real.format,
          .os = real.os,
          .arch = real.arch,
          .pointer_size = real.pointer_size,
          .pid = real.pid,
          .executable = real.executable,
          .memory = std::make_unique<AlteredMemory>(*real.memory, std::move(flips), hole, log),
          .threads = real.threads,
          .mappings = real.mappings,
          .modules = real.modules,
          .regions = real.regions,
          .missing_bytes = missing_bytes};
}

}  // namespace heaproot::testing
