// Opens processes on Windows, and says why that fails.
#pragma once

#include "base/win32.h"

namespace heaproot::win32 {

/// With the debug privilege, if this user has it. Fails if the process has ended.
Result<Handle> open_process(uint32_t pid, DWORD access);

/// The program's file. Empty if it cannot be had.
std::string image_path(HANDLE process);

bool is_wow64(HANDLE process);

}  // namespace heaproot::win32
