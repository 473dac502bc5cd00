// `heaproot explore`: turns a URL into a command, and its report into a page. See docs/explorer.md.
#pragma once

#include "cli/command.h"

namespace heaproot::explore {

/// Reads the inputs, prints the URL, and serves until it is interrupted.
Status serve(const std::vector<std::string>& inputs, uint16_t port, const Context& context);

}  // namespace heaproot::explore
