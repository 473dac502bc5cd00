// A stopped process as the OS sees it: memory, threads and mapped files. It knows nothing of the CLR.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/range_set.h"
#include "base/result.h"
#include "dumpreader/sources/address_space.h"

namespace heaproot {

enum class Os : uint8_t { Linux, Windows };
enum class Arch : uint8_t { X64, X86, Arm64, Arm, Other };

std::string_view os_name(Os os);
std::string_view arch_name(Arch arch);

struct NativeThread {
  uint32_t id = 0;
  Address stack_pointer = 0;
  Address instruction_pointer = 0;
  std::vector<uint64_t> registers;
};

struct FileMapping {
  AddressRange range;
  FileOffset offset = 0;
  std::string path;
};

/// A mapped file: a native library, the program or an assembly.
struct NativeModule {
  std::string path;
  AddressRange range;
  /// The build, where the container records it. A CodeView record starts with its signature: "RSDS" is followed by
  /// the PDB's GUID, age and path, and Breakpad's "LEpB" by an ELF build id. Otherwise empty.
  std::vector<uint8_t> codeview = {};
  /// TimeDateStamp and SizeOfImage of a PE file, or 0.
  uint32_t pe_timestamp = 0;
  uint32_t pe_image_size = 0;
};

/// What ended the process. A dump that was merely asked for has none.
struct Crash {
  /// A signal's number on Linux, and an exception code on Windows.
  uint32_t code = 0;
  /// The OS id of the thread, or 0 if the dump does not tell.
  uint32_t thread = 0;
  /// The memory whose use faulted.
  std::optional<Address> fault_address = {};
  /// Where the thread stood when it faulted. Its own registers may show the handler that wrote the dump instead.
  std::optional<Address> instruction_pointer = {};
};

/// Pages with the same rights. Address space that is only reserved is in no region.
struct MemoryRegion {
  AddressRange range;
  bool writable = false;
  bool executable = false;
  /// Windows only: a view of a file or of shared memory. On Linux, `Target::mappings` tell.
  bool is_view = false;

  /// A sanitizer or a WebAssembly engine maps terabytes that it hardly uses. Going through their pages takes minutes.
  bool is_vast() const { return range.size() > 256 * kGiB; }
};

/// What the kernel tells of a running process, and no dump records.
struct Residency {
  RangeSet pages;
  /// The resident size. It also counts pages that are shared with a forked child, which `pages` leave out.
  Bytes total = 0;
  Bytes swapped = 0;
  /// Of the process's cgroup.
  std::optional<Bytes> limit;
};

class BundledFiles;

struct Target {
  /// As `info` shows it, such as "elf_core".
  std::string format;
  Os os = Os::Linux;
  Arch arch = Arch::Other;
  unsigned pointer_size = 8;
  std::optional<uint32_t> pid;
  /// The program's file, if known.
  std::string executable;
  std::unique_ptr<AddressSpace> memory;
  std::vector<NativeThread> threads;
  /// Sorted by address.
  std::vector<FileMapping> mappings;
  std::vector<NativeModule> modules;
  /// Sorted by address. Empty if the input does not list them.
  std::vector<MemoryRegion> regions;
  /// Whether those are all that Windows has committed, and not just what a dump holds.
  bool regions_are_committed = false;
  std::optional<Residency> residency;
  /// False for a running process of which only the runtime's own memory was copied.
  bool has_native_memory = true;
  std::optional<Crash> crash;
  /// How much of what the file promises lies beyond its end.
  Bytes missing_bytes = 0;
  /// Null unless the dump came in an archive with binaries.
  std::shared_ptr<const BundledFiles> bundled;

  /// Those of --binaries, and then those of `bundled`.
  std::vector<std::string> binary_folders(std::vector<std::string> given) const;
  const FileMapping* mapping_at(Address address) const;
  RangeSet writable_memory() const;
  /// Writable, and backed by no file: where allocators, stacks and the GC get their memory.
  RangeSet anonymous_memory() const;
  /// The writable part of the C library's file. Empty unless that is glibc.
  RangeSet glibc_variables() const;
  /// Sets `modules` and `executable` from `mappings`.
  void find_modules(Address entry_point);
};

/// A mapping's path without the " (deleted)" that Linux adds.
std::string_view without_deleted_mark(std::string_view path);

/// "8.0.15" for a library in the folder of that shared runtime, and otherwise empty.
std::string shared_runtime_version(std::string_view library_path);

}  // namespace heaproot
