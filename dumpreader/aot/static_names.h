// Names the slots of NativeAOT's statics.
//
// The compiler's DWARF cannot be taken at its word here. It lists a type's static members sorted into those without
// references, those with them, and thread statics, but gives them their places in the order of the source. So places
// and members are paired anew. Thread statics have no places at all, and are not even listed unless their type has
// another static with references.
#pragma once

#include <map>

#include "dumpreader/aot/aot_types.h"
#include "dumpreader/clr/fields.h"
#include "dumpreader/clr/statics.h"

namespace heaproot {

class AotStaticNames {
 public:
  AotStaticNames(MemoryReader& memory, const Runtime& runtime, const ProgramSymbols& symbols, AotTypes& types,
                 Fields& fields)
      : memory_(memory), runtime_(runtime), symbols_(symbols), types_(types), fields_(fields) {}

  /// For one that `read_aot_statics` gave.
  StaticName of(const StaticSlot& slot);

 private:
  /// From an offset to a name, such as "s_pair.Key".
  using Slots = std::map<uint32_t, std::string>;
  struct Members {
    Slots shared;
    /// In the order of their slots.
    std::vector<std::string> of_threads;
  };

  Slots references_in(const UnitMember& member);
  const Members& members_of(std::string_view type);
  StaticName of_thread(const StaticSlot& slot);
  StaticName named(std::string_view type, std::string field);

  MemoryReader& memory_;
  const Runtime& runtime_;
  const ProgramSymbols& symbols_;
  AotTypes& types_;
  Fields& fields_;
  std::unordered_map<std::string_view, Members> members_;
  /// By where the thread statics of each start in a thread's object. Filled on first use.
  std::map<uint32_t, std::string_view> thread_static_types_;
};

}  // namespace heaproot
