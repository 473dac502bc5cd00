#include "cli/explore/guard.h"

#include <fmt/core.h>

#include <random>

namespace heaproot::explore {
namespace {

/// With any port, since a tunnel from another machine has one of its own.
bool names_loopback(std::string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

/// Its time does not tell how much of a guess was right.
bool is_same_secret(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size()) return false;
  int difference = 0;
  for (size_t index = 0; index < secret.size(); ++index) difference |= guess[index] ^ secret[index];
  return difference == 0;
}

}  // namespace

std::string make_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string refusal_of(const HttpRequest& request, const std::string& token) {
  if (!names_loopback(request.host)) return "The explorer answers only to 127.0.0.1 and localhost.";
  if (!request.origin.empty() && request.origin != "http://" + request.host)
    return "The explorer answers only its own pages.";
  const auto given = request.arguments.find("token");
  if (given == request.arguments.end() || !is_same_secret(given->second, token))
    return "This address lacks the token, or has that of an earlier run. Open the one that heaproot explore printed.";
  return {};
}

}  // namespace heaproot::explore
