// The names and meanings of signals and of Windows exception codes.
#pragma once

#include <string>

#include "dumpreader/sources/target.h"

namespace heaproot {

struct CrashCode {
  /// "SIGSEGV" or "EXCEPTION_ACCESS_VIOLATION"; for one that is not known, its number.
  std::string name;
  /// A noun phrase, or empty.
  std::string meaning;
};

CrashCode describe_crash_code(Os os, uint32_t code);

}  // namespace heaproot
