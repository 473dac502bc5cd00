// The readers behind open_debug_file. Only this folder includes LLVM's headers, which are slow to compile.
#pragma once

#include <memory>
#include <string>

#include "dumpreader/symbols/debug_file.h"

namespace llvm {
class MemoryBuffer;
}

namespace heaproot {

/// An error's message is the bare cause.
Result<std::unique_ptr<DebugFile>> open_elf_file(std::unique_ptr<llvm::MemoryBuffer> bytes);
Result<std::unique_ptr<DebugFile>> open_pdb_file(std::unique_ptr<llvm::MemoryBuffer> bytes);

/// From an IMAGE_FILE_MACHINE value.
Arch arch_of_pe_machine(uint16_t machine);

}  // namespace heaproot
