// Lets SQLite write a database into a StagedFile, which may have no name. Its temporary files go where they always do.
#pragma once

#include <sqlite3.h>

#include <optional>
#include <string>

#include "base/file.h"

namespace heaproot::sql {

/// The database must have its journal off.
class StagedVfs : public sqlite3_vfs {
 public:
  explicit StagedVfs(StagedFile& file);
  StagedVfs(const StagedVfs&) = delete;
  StagedVfs& operator=(const StagedVfs&) = delete;
  ~StagedVfs() { sqlite3_vfs_unregister(this); }

  StagedFile& staged;
  sqlite3_vfs* const system;
  /// Why a write failed, which SQLite cannot pass on.
  std::optional<Error> write_error;

 private:
  /// SQLite finds a VFS by its name, in one list for all threads, so each has its own.
  const std::string name_;
};

}  // namespace heaproot::sql
