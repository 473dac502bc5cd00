// ReadyToRun code. An image has a table of its functions, and the runtime keeps a map from the entry points that it has
// used to their methods. Both are found from the module, by shape unless the runtime says where.
#pragma once

#include <functional>
#include <map>

#include "dumpreader/clr/runtime.h"
#include "dumpreader/stacks/function_table.h"
#include "dumpreader/stacks/managed_code.h"

namespace heaproot {

class PrecompiledCode {
 public:
  /// `file_of` gives the reader of a module's file, or an empty one.
  PrecompiledCode(const Target& target, MemoryReader& memory, const Runtime& runtime,
                  std::function<ImageReader(Address module)> file_of);

  bool contains(Address address) { return image_at(address) != nullptr; }
  /// Nothing in a stub, or if neither the dump nor a file has that part of the table.
  std::optional<ManagedCode> find(Address address);

 private:
  struct Image {
    AddressRange range;
    Address module = 0;
    /// Its ReadyToRunInfo.
    Address record = 0;
    /// As offsets into the image.
    AddressRange table;
    /// The index of the first function that is the cold part of an earlier one, if there are any.
    std::optional<uint32_t> first_cold;
    /// Both are read on first use.
    std::optional<FunctionTable> functions;
    std::map<Address, Address> methods;
  };

  std::optional<Image> read_image(Address module, MaybeAddress record) const;
  std::optional<Image> read_described_image(Address module, const DescribedCode& at) const;
  std::map<Address, Address> read_entry_points(const Image& image) const;
  Image* image_at(Address address);

  const std::vector<NativeModule>& modules_;
  MemoryReader& memory_;
  const RuntimeLayout& layout_;
  const std::optional<DescribedCode>& described_;
  std::function<ImageReader(Address)> file_of_;
  /// By their ends.
  std::map<Address, Image> images_;
};

}  // namespace heaproot
