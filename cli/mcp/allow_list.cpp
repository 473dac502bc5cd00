#include "cli/mcp/allow_list.h"

#include <algorithm>

namespace heaproot::mcp {
namespace {

constexpr Permissions kWrite = {.write = true};

// Left out: soak, which runs any command that it is given, and explore, watch and `trace counters`, which never end.
constexpr auto kToolDefinitions = std::to_array<ToolDefinition>({
    {"diff"},
    {"check"},
    {"triage"},
    {"info"},
    {"types"},
    {"dominators"},
    {"paths"},
    {"object"},
    {"items"},
    {"objects"},
    {"search"},
    {"query"},
    {"threads"},
    {"trace gc"},
    {"trace alloc"},
    {"trace requests"},
    {"trace exceptions"},
    {"trace contention"},
    {"trace stacks"},
    {"trace jit"},
    // Event payloads can hold the traced program's secrets.
    {"trace events", {.values = true}},
    {"convert", kWrite},
    {"ps", {.attach = true}},
    {"collect", {.attach = true, .write = true}},
    {"trace collect", {.attach = true, .write = true}, "duration"},
});

constexpr auto kReadingParameters = std::to_array<std::string_view>({"activity",
                                                                     "address",
                                                                     "all",
                                                                     "allow",
                                                                     "allow_signature",
                                                                     "app",
                                                                     "binaries",
                                                                     "budget",
                                                                     "buffer_size",
                                                                     "depth",
                                                                     "duration",
                                                                     "from",
                                                                     "full_paths",
                                                                     "generation",
                                                                     "group_by",
                                                                     "held_by",
                                                                     "input",
                                                                     "inputs",
                                                                     "managed_only",
                                                                     "max_assembly_growth",
                                                                     "max_assembly_growth_per_round",
                                                                     "max_growth",
                                                                     "max_growth_per_round",
                                                                     "max_instances",
                                                                     "max_namespace_growth",
                                                                     "max_native_growth",
                                                                     "max_native_growth_per_round",
                                                                     "max_root_growth",
                                                                     "max_sustained_assembly_growth",
                                                                     "max_sustained_growth",
                                                                     "max_sustained_native_growth",
                                                                     "max_sustained_thread_growth",
                                                                     "max_thread_growth",
                                                                     "max_thread_growth_per_round",
                                                                     "max_type_growth",
                                                                     "min_size",
                                                                     "mode",
                                                                     "name",
                                                                     "no_live",
                                                                     "no_rundown",
                                                                     "process",
                                                                     "process_id",
                                                                     "profile",
                                                                     "provider",
                                                                     "providers",
                                                                     "route",
                                                                     "rules",
                                                                     "sample",
                                                                     "sites",
                                                                     "skip",
                                                                     "sort",
                                                                     "sql",
                                                                     "stacks",
                                                                     "survivors",
                                                                     "text",
                                                                     "thread",
                                                                     "timeout",
                                                                     "to",
                                                                     "top",
                                                                     "trace",
                                                                     "trace_for",
                                                                     "trace_process",
                                                                     "type",
                                                                     "via",
                                                                     "where",
                                                                     "without"});
constexpr auto kWritingParameters =
    std::to_array<std::string_view>({"also", "folded", "output", "speedscope", "write_budget"});

}  // namespace

std::span<const ToolDefinition> tool_definitions() { return kToolDefinitions; }

std::vector<Parameter> parameters_of(const ToolDefinition& tool, const Command::Description& description,
                                     const std::vector<Option>& options) {
  std::vector<Parameter> parameters;
  for (Option option : options) {
    std::string name = option.spellings().back();
    name.erase(0, name.find_first_not_of('-'));
    std::ranges::replace(name, '-', '_');
    if (name == "output") {
      // The report goes into the reply, so `output` is only for a command that writes a file of its own.
      if (description.own_output.empty()) continue;
      option.help = description.own_output;
    }
    const Permissions needs{.write = std::ranges::count(kWritingParameters, name) > 0, .values = name == "show_values"};
    if (!needs.write && !needs.values && std::ranges::count(kReadingParameters, name) == 0) continue;
    const bool required = option.is_positional() || name == "output" || name == tool.also_required;
    parameters.push_back({name, std::move(option), needs, required});
  }
  return parameters;
}

std::string_view missing_flag(Permissions needed, Permissions granted) {
  if (needed.attach && !granted.attach) return "--allow-attach";
  if (needed.write && !granted.write) return "--allow-write";
  return needed.values && !granted.values ? "--show-values" : "";
}

}  // namespace heaproot::mcp
