// What heaproot knows about other people's assemblies: their names, keys and folders. Names are compared in any case.
#pragma once

#include <string_view>

namespace heaproot {

/// The longest run of leading parts by which `name`, an assembly or a namespace, is known as a library's or the
/// framework's: "Serilog" for "Serilog.Sinks.File". Empty if there is none.
std::string_view known_name_prefix(std::string_view name);

/// Whether code that is not the application's counts as the framework's under this name, rather than as a library's.
bool is_named_like_framework(std::string_view name);

/// Whether this entry assembly only runs other people's code, as a test runner or a shell does.
bool is_host_program(std::string_view assembly);

/// Whether an assembly that refers to this one is what a host was started to run: tests, or a function app.
bool marks_hosted_application(std::string_view referenced_assembly);

/// `public_key` is as in metadata.
bool is_microsoft_key(std::string_view public_key);

/// The paths may be of any OS.
bool is_in_shared_framework(std::string_view path);
bool is_in_package_cache(std::string_view path);

}  // namespace heaproot
