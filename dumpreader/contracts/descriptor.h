// What CoreCLR says of itself in DotNetRuntimeContractDescriptor: the offsets of its structures, the addresses of its
// variables, and a version for each "contract", which stands for the algorithms and constants that go with them.
// .NET 9 and 10 describe only a part. From 11 on the GC adds a descriptor of its own, and together they are enough.
#pragma once

#include <map>
#include <span>
#include <string>

#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/memory_reader.h"

namespace heaproot {

inline constexpr Bytes kLargestDescriptor = kMiB;

struct ContractDescriptor {
  template <typename Value>
  using ByName = std::map<std::string, Value, std::less<>>;

  /// "c1", or before .NET 11 "1".
  ByName<std::string> contracts;
  /// Offsets as "Thread.OSId", sizes as "sizeof(Thread)", and constants by their own names.
  ByName<uint64_t> numbers;
  ByName<Address> variables;
  ByName<std::string> strings;
  /// Variables that point at further descriptors.
  ByName<Address> parts;

  /// Adds what only `other` has.
  void merge(ContractDescriptor other);
};

/// `pointers` are the addresses that the text refers to by index. Nothing unless it is JSON of that shape.
std::optional<ContractDescriptor> parse_descriptor(std::string_view text, std::span<const Address> pointers);

struct DescriptorSearch {
  /// With its parts merged in.
  std::optional<ContractDescriptor> found;
  /// If there is one whose text is neither in the dump nor in a file here: the module that has it.
  const NativeModule* lacking = nullptr;
};

/// Looks in the variables of `host`, which is the module that has the runtime in it.
DescriptorSearch find_descriptor(const Target& target, MemoryReader& memory, const NativeModule& host,
                                 BinaryFinder& finder);

/// For a dump that has lost the runtime's variables: all descriptors in the module's file, merged, without addresses.
std::optional<ContractDescriptor> descriptor_in_file(const Target& target, const NativeModule& host,
                                                     BinaryFinder& finder);

}  // namespace heaproot
