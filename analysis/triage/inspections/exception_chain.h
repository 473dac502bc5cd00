// An exception's chain is the exception and its inner exceptions, outermost first.
#pragma once

#include <string>
#include <vector>

#include "analysis/triage/context/inspection_context.h"

namespace heaproot {

bool is_exception(const TypeInfo& type);

/// The source name of each type in the chain.
std::vector<std::string> exception_types(const InspectionContext& context, NodeId exception);
/// The same, each with its message if values were asked for.
std::vector<std::string> exception_descriptions(const InspectionContext& context, NodeId exception);

}  // namespace heaproot
