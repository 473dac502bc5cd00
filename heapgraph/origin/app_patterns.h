// `--app`: the user's word on whose code an assembly or a namespace is, which overrules the evidence.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "heapgraph/heap_input.h"

namespace heaproot {

/// It is about the command line, so a snapshot does not keep it.
inline constexpr std::string_view kUnmatchedAppPattern = "unmatched_app_pattern";

/// A pattern is a glob, in any case, on a dotted name or on its leading parts. What it matches is the application's, or
/// after a "!", is not. The last that matches decides.
void apply_app_patterns(const std::vector<std::string>& patterns, HeapGraph& graph);

/// `input` with the patterns applied to all that it gives, and a warning for each that matches nothing.
std::unique_ptr<HeapInput> with_app_patterns(std::unique_ptr<HeapInput> input, std::vector<std::string> patterns);

}  // namespace heaproot
