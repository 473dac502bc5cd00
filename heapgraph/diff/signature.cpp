#include "heapgraph/diff/signature.h"

#include <fmt/core.h>
#include <xxhash.h>

namespace heaproot {

std::string signature_of(std::string_view identity) {
  return fmt::format("{:016x}", XXH64(identity.data(), identity.size(), 0));
}

bool is_signature(std::string_view text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace heaproot
