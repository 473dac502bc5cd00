// Who may ask the explorer. Other users of the machine lack the token. A web page from elsewhere, which the user's own
// browser runs, has another name in Host even if that name leads to 127.0.0.1, or another in Origin.
#pragma once

#include "cli/explore/http.h"

namespace heaproot::explore {

/// 128 random bits, in hexadecimal digits.
std::string make_token();

/// Why the request is refused. Empty if it is not.
std::string refusal_of(const HttpRequest& request, const std::string& token);

}  // namespace heaproot::explore
