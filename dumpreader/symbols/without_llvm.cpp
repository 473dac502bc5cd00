// Takes the place of llvm/ when HEAPROOT_LLVM is off.
#include "dumpreader/symbols/debug_file.h"

namespace heaproot {

bool has_native_symbols() { return false; }

Result<std::unique_ptr<DebugFile>> open_debug_file(const std::string& path) {
  return fail(ErrorCode::UnsupportedVersion,
              "cannot read " + path + ": this build of heaproot has no native symbols, which need LLVM",
              {{"Use a build that was configured with -DHEAPROOT_LLVM=ON. It reads the files of every platform.", ""}});
}

}  // namespace heaproot
