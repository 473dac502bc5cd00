#pragma once

#include <string>

namespace heaproot {

/// 16 hexadecimal digits. Budgets store them, so the same text must give the same digits in every release.
std::string signature_of(std::string_view identity);
bool is_signature(std::string_view text);

}  // namespace heaproot
