// The statements that change a field. They are read from the program's code; none was seen to run.
#pragma once

#include <string>
#include <vector>

#include "dumpreader/stacks/thread_states.h"

namespace heaproot {

enum class SiteAction : uint8_t { Adds, Removes };

struct CodeSite {
  SiteAction action = SiteAction::Adds;
  CodePlace place;
  /// What it calls to do so: "List.Add". Empty for a store.
  std::string call;
};

struct CodeSites {
  /// Those that add come first, and of each kind the likeliest.
  std::vector<CodeSite> sites;
  /// Whether all code that can reach the field was read, and none of it removes anything or hands the field on.
  bool nothing_removes = false;
  /// Whether they are calls into the library that owns the field, chosen by the types that they pass or make.
  bool are_guessed = false;
  /// The application's assemblies whose files were not found, or are another build.
  std::vector<std::string> unread;
};

}  // namespace heaproot
