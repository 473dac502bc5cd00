#include "analysis/sql/staged_vfs.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/sql/connection.h"

namespace heaproot::sql {
namespace {

struct OpenFile : sqlite3_file {
  StagedVfs* vfs;
};

StagedVfs& vfs_of(sqlite3_file* file) { return *static_cast<OpenFile*>(file)->vfs; }

int read_pages(sqlite3_file* file, void* out, int size, sqlite3_int64 offset) {
  const ByteBuffer buffer(static_cast<uint8_t*>(out), size);
  const size_t count = vfs_of(file).staged.content().read(offset, buffer);
  std::ranges::fill(buffer.subspan(count), 0);
  return count == buffer.size() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int write_pages(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  StagedVfs& vfs = vfs_of(file);
  const int status = guarded([&] {
    const Status written = vfs.staged.write(offset, ByteView(static_cast<const uint8_t*>(bytes), size));
    if (!written) vfs.write_error = written.error();
  });
  return vfs.write_error ? SQLITE_IOERR_WRITE : status;
}

/// Nobody else can see the file, and `commit` syncs it.
int needs_nothing(sqlite3_file* /*file*/, int /*level*/) { return SQLITE_OK; }

constexpr sqlite3_io_methods kStagedMethods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_pages,
    .xWrite = write_pages,
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_IOERR_TRUNCATE; },
    .xSync = needs_nothing,
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
          *size = static_cast<sqlite3_int64>(vfs_of(file).staged.content().size());
          return SQLITE_OK;
        },
    .xLock = needs_nothing,
    .xUnlock = needs_nothing,
    .xCheckReservedLock =
        [](sqlite3_file*, int* reserved) {
          *reserved = 0;
          return SQLITE_OK;
        },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return 0; },
};

sqlite3_vfs* system_vfs() {
  sqlite3_vfs* found = sqlite3_vfs_find(nullptr);
  if (found == nullptr) throw std::bad_alloc();
  return found;
}

}  // namespace

StagedVfs::StagedVfs(StagedFile& file)
    : sqlite3_vfs(*system_vfs()),
      staged(file),
      system(system_vfs()),
      name_(fmt::format("heaproot-staged-{}", fmt::ptr(this))) {
  zName = name_.c_str();
  szOsFile = std::max<int>(szOsFile, sizeof(OpenFile));
  xOpen = [](sqlite3_vfs* vfs, const char* name, sqlite3_file* opened, int flags, int* granted) {
    auto* self = static_cast<StagedVfs*>(vfs);
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return self->system->xOpen(self->system, name, opened, flags, granted);
    new (opened) OpenFile{{&kStagedMethods}, self};
    if (granted != nullptr) *granted = flags;
    return SQLITE_OK;
  };
  // The database's name stands for nothing on disk, so no file beside it is to be looked at or removed.
  xAccess = [](sqlite3_vfs*, const char*, int, int* found) {
    *found = 0;
    return SQLITE_OK;
  };
  xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_OK; };
  xFullPathname = [](sqlite3_vfs*, const char* name, int size, char* out) {
    sqlite3_snprintf(size, out, "%s", name);
    return SQLITE_OK;
  };
  sqlite3_vfs_register(this, 0);
}

}  // namespace heaproot::sql
