// What a method that was not read does to the object that it is called on, as far as its name tells.
#pragma once

#include "dumpreader/code/members.h"

namespace heaproot {

enum class Verb : uint8_t { Unknown, Adds, Removes, Reads };

Verb verb_of(const Member& method);

/// Whether it leaves all its arguments as they are and keeps none, as `lock` and LINQ do.
bool only_reads_arguments(const Member& method);

}  // namespace heaproot
