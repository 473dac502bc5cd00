#include "dumpreader/contracts/known_contracts.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace heaproot {
namespace {

struct FollowedContract {
  std::string_view name;
  std::string_view version;
  ContractUse use;
};

constexpr auto kFollowedContracts = std::to_array<FollowedContract>({
    {"EcmaMetadata", "c1", ContractUse::Heap},
    {"GC", "c1", ContractUse::Heap},
    {"Loader", "c1", ContractUse::Heap},
    {"Object", "c1", ContractUse::Heap},
    {"RuntimeTypeSystem", "c1", ContractUse::Heap},
    {"Thread", "c1", ContractUse::Heap},
    {"DebugInfo", "c1", ContractUse::Stacks},
    {"Exception", "c1", ContractUse::Stacks},
    {"ExecutionManager", "c1", ContractUse::Stacks},
    {"StackWalk", "c1", ContractUse::Stacks},
    {"SyncBlock", "c1", ContractUse::Stacks},
});

/// In any version. They are for debuggers, or tell of what heaproot finds by its shape or by its names.
constexpr auto kUnneededContracts = std::to_array<std::string_view>({"AuxiliarySymbols",
                                                                     "BuiltInCOM",
                                                                     "CallingConvention",
                                                                     "CodeNotifications",
                                                                     "CodeVersions",
                                                                     "ComWrappers",
                                                                     "ConditionalWeakTable",
                                                                     "DacStreams",
                                                                     "Debugger",
                                                                     "FeatureFlags",
                                                                     "GCInfo",
                                                                     "ManagedTypeSource",
                                                                     "Notifications",
                                                                     "ObjectiveCMarshal",
                                                                     "PlatformMetadata",
                                                                     "PrecodeStubs",
                                                                     "ReJIT",
                                                                     "RuntimeInfo",
                                                                     "RuntimeMutableTypeSystem",
                                                                     "SHash",
                                                                     "Signature",
                                                                     "StressLog",
                                                                     "WindowsErrorReporting"});

}  // namespace

std::vector<std::string> unknown_contracts(const ContractDescriptor& descriptor, ContractUse use) {
  std::vector<std::string> unknown;
  for (const auto& [name, version] : descriptor.contracts) {
    const auto followed = std::ranges::find(kFollowedContracts, name, &FollowedContract::name);
    const bool is_in_the_way = followed != kFollowedContracts.end()
                                   ? followed->use == use && followed->version != version
                                   : use == ContractUse::Heap && std::ranges::count(kUnneededContracts, name) == 0;
    if (is_in_the_way) unknown.push_back(printable(std::string(name).append(" ").append(version)));
  }
  for (const FollowedContract& followed : kFollowedContracts) {
    if (followed.use == use && !descriptor.contracts.contains(followed.name))
      unknown.push_back(std::string(followed.name) + " (missing)");
  }
  return unknown;
}

}  // namespace heaproot
