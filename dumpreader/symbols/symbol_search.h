// Where the files of a module may be. Only local folders are searched: nothing here reaches a server.
#pragma once

#include <string>
#include <vector>

#include "dumpreader/symbols/build_identity.h"

namespace heaproot {

/// The folders of a symbol path such as "C:\app;srv*C:\cache*https://server", without its servers and shares.
std::vector<std::string> local_symbol_folders(std::string_view symbol_path);

/// `binaries`, the folders of _NT_SYMBOL_PATH, then the usual debug folders and caches.
std::vector<std::string> symbol_folders(const std::vector<std::string>& binaries);

/// The files that exist under the names of the module or of its symbols, each folder being tried as a plain one, a
/// debug folder and a symbol store. They may be of any build.
std::vector<std::string> candidate_files(const std::vector<std::string>& folders, const std::string& module_path,
                                         const BuildIdentity& identity);

}  // namespace heaproot
