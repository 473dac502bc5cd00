// How failures travel. An Error stops the work; a Warning goes along with an answer. Library code prints neither.
#pragma once

#include <tl/expected.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heaproot {

enum class ErrorCode : uint8_t {
  Usage,
  NotFound,
  PermissionDenied,
  Io,
  UnknownFormat,
  Truncated,
  Corrupt,
  NoClr,
  NoHeap,
  UnsupportedRuntime,
  LimitExceeded,
  /// Spelt as `LimitExceeded` in JSON. It is apart so that a caller can free memory and try again.
  OutOfMemory,
  NoSuchObject,
  UnsupportedVersion,
  NoSuchProcess,
  /// A fault in heaproot itself: an exception that nothing expected.
  Internal,
};

/// The spelling in JSON, which never changes.
std::string_view code_name(ErrorCode code);

/// A next step for the user. `command` may be empty.
struct Hint {
  std::string message;
  std::string command;

  bool operator==(const Hint&) const = default;
};

struct Error {
  ErrorCode code;
  std::string message;
  std::vector<Hint> hints;
};

struct Warning {
  std::string code;
  std::string message;
  /// Whether figures or names may be missing because of it.
  bool partial = true;
  std::vector<Hint> hints;
};

using Warnings = std::vector<Warning>;

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;

inline tl::unexpected<Error> fail(ErrorCode code, std::string message, std::vector<Hint> hints = {}) {
  return tl::unexpected(Error{code, std::move(message), std::move(hints)});
}

}  // namespace heaproot

/// Returns the error of a Result from the calling function.
#define HR_CHECK(expression)                                                                            \
  do {                                                                                                  \
    if (auto hr_status = (expression); !hr_status) return tl::unexpected(std::move(hr_status.error())); \
  } while (false)

/// Declares `name` as the value of a Result, or returns its error from the calling function.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define HR_TRY(name, expression)                                               \
  auto name##_result = (expression);                                           \
  if (!name##_result) return tl::unexpected(std::move(name##_result.error())); \
  auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)
