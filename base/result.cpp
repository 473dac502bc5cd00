#include "base/result.h"

namespace heaproot {

std::string_view code_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::Usage: return "usage";
    case ErrorCode::NotFound: return "not_found";
    case ErrorCode::PermissionDenied: return "permission_denied";
    case ErrorCode::Io: return "io_error";
    case ErrorCode::UnknownFormat: return "unknown_format";
    case ErrorCode::Truncated: return "truncated";
    case ErrorCode::Corrupt: return "corrupt";
    case ErrorCode::NoClr: return "no_clr";
    case ErrorCode::NoHeap: return "no_heap";
    case ErrorCode::UnsupportedRuntime: return "unsupported_runtime";
    case ErrorCode::LimitExceeded:
    case ErrorCode::OutOfMemory: return "limit_exceeded";
    case ErrorCode::UnsupportedVersion: return "unsupported_version";
    case ErrorCode::NoSuchProcess: return "no_such_process";
    case ErrorCode::Internal: return "internal_error";
    case ErrorCode::NoSuchObject: return "no_such_object";
  }
  return "unknown";
}

}  // namespace heaproot
