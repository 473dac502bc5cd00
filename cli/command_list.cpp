#include "cli/command_list.h"

namespace heaproot {

std::vector<std::unique_ptr<Command>> make_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_diff_command());
  commands.push_back(make_check_command());
  commands.push_back(make_soak_command());
  commands.push_back(make_triage_command());
  commands.push_back(make_info_command());
  commands.push_back(make_types_command());
  commands.push_back(make_dominators_command());
  commands.push_back(make_paths_command());
  commands.push_back(make_object_command());
  commands.push_back(make_items_command());
  commands.push_back(make_objects_command());
  commands.push_back(make_search_command());
  commands.push_back(make_explore_command());
  commands.push_back(make_query_command());
  commands.push_back(make_ps_command());
  commands.push_back(make_collect_command());
  commands.push_back(make_watch_command());
  commands.push_back(make_convert_command());
  for (auto& command : make_trace_commands()) commands.push_back(std::move(command));
  commands.push_back(make_threads_command());
  commands.push_back(make_layout_show_command());
  commands.push_back(make_layout_derive_command());
  commands.push_back(make_mcp_command());
  commands.push_back(make_generate_command());
  return commands;
}

}  // namespace heaproot
