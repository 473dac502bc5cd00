// Keeps a fault of toml++ 3.3 out of reach. When it asks whether a character is white space, it runs into undefined
// behaviour for three ranges of characters, which include the accented Latin, Greek and Cyrillic letters.
//
// So those characters are swapped for private-use ones before parsing, and swapped back in whatever the parser returns.
// TOML treats both kinds alike: they are allowed in strings and comments, and nowhere else.
#pragma once

#include <string>
#include <string_view>

namespace heaproot {

std::string hide_letters_from_toml(std::string_view text);

/// For a key, a string or an error message from toml++.
std::string restore_letters_from_toml(std::string_view text);

}  // namespace heaproot
