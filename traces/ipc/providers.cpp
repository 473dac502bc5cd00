#include "traces/ipc/providers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "traces/runtime_events.h"

namespace heaproot::traces {
namespace {

constexpr uint64_t kFlowActivityIds = 0x80;
constexpr uint32_t kInformational = 4;
constexpr uint32_t kVerbose = 5;

/// Consumes up to and including the first `separator` outside quotes.
std::string_view take_part(std::string_view& text, char separator) {
  bool quoted = false;
  size_t end = 0;
  for (; end < text.size() && (quoted || text[end] != separator); ++end) quoted = quoted != (text[end] == '"');
  std::string_view part = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
  return part.substr(0, part.find_last_not_of(' ') + 1);
}

Result<uint64_t> parse_keywords(std::string_view text) {
  if (text.empty() || text == "*" || text == "-1") return UINT64_MAX;
  const std::string_view digits = text.substr(ascii_lowercase(text).starts_with("0x") ? 2 : 0);
  uint64_t keywords = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), keywords, 16);
  if (parsed.ec == std::errc() && parsed.ptr == digits.data() + digits.size()) return keywords;
  return fail(ErrorCode::Usage, fmt::format("a provider's keywords are a hexadecimal mask or *, not '{}'", text));
}

Result<uint32_t> parse_level(std::string_view text) {
  constexpr std::array<std::string_view, 6> kLevels = {"logalways", "critical",      "error",
                                                       "warning",   "informational", "verbose"};
  if (text.empty()) return kVerbose;
  for (uint32_t level = 0; level < kLevels.size(); ++level) {
    if (text == std::to_string(level) || ascii_lowercase(text) == kLevels[level]) return level;
  }
  return fail(ErrorCode::Usage,
              fmt::format("a provider's level is 0 to 5, or a name from LogAlways to Verbose, not '{}'", text));
}

Result<Provider> parse_provider(std::string_view text) {
  std::string_view name = take_part(text, ':');
  if (name.starts_with('*')) name.remove_prefix(1);
  if (name.empty()) return fail(ErrorCode::Usage, "a provider needs a name: Name[:Keywords[:Level[:key=value]]]");
  HR_TRY(keywords, parse_keywords(take_part(text, ':')));
  HR_TRY(level, parse_level(take_part(text, ':')));
  Provider provider{std::string(name), keywords, level};
  while (!text.empty()) {
    const std::string_view argument = take_part(text, ';');
    if (!argument.starts_with('@'))
      provider.arguments += (provider.arguments.empty() ? "" : ";") + std::string(argument);
  }
  return provider;
}

constexpr uint64_t kGc = 0x1;
/// These name the methods that are unloaded before the rundown.
constexpr uint64_t kLoaderAndJit = 0x18;
constexpr uint64_t kContention = 0x4000;
constexpr uint64_t kExceptions = 0x8000;
constexpr uint64_t kThreading = 0x10000;
constexpr uint64_t kSurvivalAndMovement = 0x400000;
constexpr uint64_t kWaitHandles = 0x400'0000'0000;
constexpr uint64_t kRandomSamples = 0x800'0000'0000;

std::vector<Provider> request_providers() {
  constexpr uint64_t kThreadSwitches = 0x40000;
  constexpr uint64_t kOnlyTheseEvents = 0x802;
  std::string events =
      "Microsoft.AspNetCore/Microsoft.AspNetCore.Routing.EndpointMatched:-Path=Request.Path.Value;"
      "Values=Request.RouteValues.*Enumerate";
  const std::string entity_framework =
      "\nMicrosoft.EntityFrameworkCore/Microsoft.EntityFrameworkCore.Database.Command.Command";
  const std::string sql_client = "\nSqlClientDiagnosticListener/Microsoft.Data.SqlClient.WriteCommand";
  for (const std::string& start : {entity_framework + "Executing", sql_client + "Before"})
    events += start + ":-Text=Command.CommandText";
  for (const std::string& stop : {entity_framework + "Executed", entity_framework + "Error",
                                  entity_framework + "Canceled", sql_client + "After", sql_client + "Error"})
    events += stop + ":-";
  return {{std::string(kRuntimeProvider), kGc | kLoaderAndJit | kContention | kWaitHandles, kVerbose},
          {std::string(kHostingProvider), 0, kInformational},
          {std::string(kHttpProvider), 1, kInformational},
          {std::string(kTaskProvider), kFlowActivityIds | kThreadSwitches, kInformational},
          {std::string(kBridgeProvider), kOnlyTheseEvents, kInformational, "FilterAndPayloadSpecs=\"" + events + '"'}};
}

}  // namespace

Result<std::vector<Provider>> parse_providers(std::string_view text) {
  std::vector<Provider> providers;
  do {
    HR_TRY(provider, parse_provider(take_part(text, ',')));
    providers.push_back(std::move(provider));
  } while (!text.empty());
  return providers;
}

Result<std::vector<Provider>> profile_providers(std::string_view names) {
  const std::string runtime(kRuntimeProvider);
  std::vector<Provider> providers;
  do {
    const std::string name = ascii_lowercase(take_part(names, ','));
    if (name == "gc" || name == "gc-collect") {
      providers.push_back({runtime, kGc, kInformational});
    } else if (name == "alloc" || name == "gc-verbose") {
      providers.push_back({runtime, kGc | kLoaderAndJit, kVerbose});
    } else if (name == "cpu" || name == "cpu-sampling" || name == "dotnet-sampled-thread-time") {
      providers.push_back({runtime, kLoaderAndJit, kVerbose});
      providers.push_back({std::string(kSampleProvider), 0, kInformational});
    } else if (name == "jit") {
      providers.push_back({runtime, kLoaderAndJit, kVerbose});
    } else if (name == "survivors") {
      providers.push_back({runtime, kGc | kLoaderAndJit | kSurvivalAndMovement | kRandomSamples, kVerbose});
    } else if (name == "exceptions" || name == "contention") {
      providers.push_back(
          {runtime, kLoaderAndJit | (name == "exceptions" ? kExceptions : kContention | kThreading), kInformational});
    } else if (name == "requests") {
      std::ranges::move(request_providers(), std::back_inserter(providers));
    } else {
      return fail(
          ErrorCode::Usage,
          fmt::format("--profile takes alloc, survivors, requests, exceptions, contention, gc, cpu or jit, not '{}'",
                      name));
    }
  } while (!names.empty());
  return providers;
}

std::vector<Provider> combine_providers(const std::vector<Provider>& providers) {
  std::vector<Provider> wanted = providers;
  if (std::ranges::any_of(providers, [](const Provider& provider) {
        return !provider.name.starts_with(kRuntimeProvider) && provider.name != kSampleProvider;
      })) {
    wanted.push_back({std::string(kTaskProvider), kFlowActivityIds, kInformational});
  }
  std::vector<Provider> combined;
  for (const Provider& provider : wanted) {
    const auto same = std::ranges::find(combined, provider.name, &Provider::name);
    if (same == combined.end()) {
      combined.push_back(provider);
      continue;
    }
    same->keywords |= provider.keywords;
    // Level 0 lets everything through.
    same->level = std::min(same->level, provider.level) == 0 ? 0 : std::max(same->level, provider.level);
    if (!provider.arguments.empty()) same->arguments += (same->arguments.empty() ? "" : ";") + provider.arguments;
  }
  return combined;
}

}  // namespace heaproot::traces
