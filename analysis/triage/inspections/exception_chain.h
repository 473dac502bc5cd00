// An exception's chain is the exception and its inner exceptions, outermost first.
#pragma once

#include <string>
#include <vector>

#include "analysis/triage/context/inspection_context.h"
#include "analysis/triage/inspections/finding.h"

namespace heaproot {

bool is_exception(const TypeInfo& type);

/// The source name of each type in the chain.
std::vector<std::string> exception_types(const InspectionContext& context, NodeId exception);
ExceptionChain exception_chain(const InspectionContext& context, NodeId exception);
/// The first frames of a stack or a trace, each after "at".
std::vector<std::string> trace_lines(const std::vector<CodePlace>& trace);

/// The types of the chain, each with its message if values were asked for.
std::vector<std::string> exception_descriptions(const InspectionContext& context, NodeId exception);

}  // namespace heaproot
