// A runtime in a target, ready to be read, whichever runtime it is. All share one GC, so the heap, the handles and the
// threads are read alike, and they differ in how they tell of types, statics and assemblies.
// For one thread, but for `shapes`.
#pragma once

#include <string>
#include <vector>

#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/defined_types.h"
#include "dumpreader/clr/fields.h"
#include "dumpreader/clr/gc_heap.h"
#include "dumpreader/clr/pe_image.h"
#include "dumpreader/clr/statics.h"
#include "dumpreader/clr/type_shapes.h"

namespace heaproot {

struct LoadedAssembly {
  /// For `describe` and `location_of`.
  Address id = 0;
  /// On the target's machine. Empty if it has no file of its own.
  std::string path;
};

/// All but the name may be missing.
struct AssemblyFacts {
  std::string name;
  bool is_emitted = false;
  /// "8.0.1.0".
  std::string version;
  /// Empty if it is unsigned.
  std::optional<std::string> public_key;
  std::vector<std::string> references;
  std::optional<PdbReference> pdb;
};

class ManagedHeap {
 public:
  ManagedHeap(const ManagedHeap&) = delete;
  ManagedHeap& operator=(const ManagedHeap&) = delete;
  virtual ~ManagedHeap() = default;

  const RuntimeLayout& layout() const { return *runtime.layout; }

  virtual TypeSystem& types() = 0;
  Fields& fields() { return fields_ ? *fields_ : fields_.emplace(types()); }

  /// Reads next to no names, so that it can run while a process stands still.
  virtual Statics read_statics() = 0;
  virtual StaticName name_of(const StaticSlot& slot) = 0;

  /// In the order of loading, where there is one.
  virtual std::vector<LoadedAssembly> loaded_assemblies() = 0;
  /// May read all of its metadata.
  virtual AssemblyFacts describe(Address assembly) = 0;
  virtual AssemblyLocation location_of(Address assembly) = 0;
  /// The entry assembly's name, or empty.
  virtual std::string program_name() = 0;
  virtual DefinedTypes defined_types() = 0;
  /// One for each assembly that was emitted or loaded from bytes.
  virtual std::vector<std::string> names_of_generated_assemblies() = 0;
  /// Where the runtime keeps what it has made for assemblies and types since it started.
  virtual std::vector<Address> loader_records() = 0;

  /// What is known to be wrong with the dump before any object is read.
  Warnings warnings() const;
  /// Says which of the names that were asked for so far are missing, and how to supply them.
  virtual Warnings name_warnings() const = 0;

  const Target& target;
  const Runtime runtime;
  const GcHeap gc;
  MemoryReader memory;
  TypeShapes shapes;
  BinaryFinder finder;

 protected:
  /// `opened` must outlive it. `binaries` are folders in which to look for the target's files.
  ManagedHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries, ShapeReader read);

 private:
  std::optional<Fields> fields_;
};

}  // namespace heaproot
