// Opens whatever a command was given as its INPUT. It is the only code that knows every kind.
#pragma once

#include "heapgraph/heap_input.h"

namespace heaproot {

inline constexpr std::string_view kProcessPrefix = "pid:";
inline bool is_process_input(std::string_view path) { return path.starts_with(kProcessPrefix); }

/// `path` is a file or "pid:1234". Succeeds on any dump, even one without .NET. Errors name `path`.
Result<std::unique_ptr<HeapInput>> open_heap_input(const std::string& path, const InputOptions& options);

}  // namespace heaproot
