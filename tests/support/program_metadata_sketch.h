// The smallest metadata of a NativeAOT program.
#pragma once

#include <string>

namespace heaproot::testing {

/// One assembly of version 1.2.3.4 with one namespace, one type, and one type inside that. The names must be short.
inline std::string sketch_program_metadata(std::string_view assembly, std::string_view name_space,
                                           std::string_view outer, std::string_view inner) {
  // The signature, and room for the list of assemblies.
  std::string bytes = "\xFD\xDF\xAD\xDE\2?";
  const auto record = [&](std::initializer_list<size_t> numbers) {
    const size_t offset = bytes.size();
    for (const size_t number : numbers) bytes += static_cast<char>(number << 1);
    return offset;
  };
  const auto text = [&](std::string_view name) {
    const size_t offset = record({name.size()});
    bytes += name;
    return offset;
  };
  const size_t inner_type = record({0, 0, 0, text(inner), 0, 0, 0, 0});
  const size_t outer_type = record({0, 0, 0, text(outer), 0, 0, 0, 1, inner_type});
  const size_t space = record({0, text(name_space), 1, outer_type, 0, 0});
  const size_t global = record({0, 0, 0, 0, 1, space});
  const size_t scope = record({0, text(assembly), 0, 1, 2, 3, 4, 0, 0, global});
  bytes[5] = static_cast<char>(scope << 1);
  return bytes;
}

}  // namespace heaproot::testing
