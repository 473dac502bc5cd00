// Every command, in the order of the help text.
#pragma once

#include "cli/command.h"

namespace heaproot {

std::vector<std::unique_ptr<Command>> make_commands();

std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_soak_command();
std::unique_ptr<Command> make_triage_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_types_command();
std::unique_ptr<Command> make_dominators_command();
std::unique_ptr<Command> make_paths_command();
std::unique_ptr<Command> make_object_command();
std::unique_ptr<Command> make_items_command();
std::unique_ptr<Command> make_objects_command();
std::unique_ptr<Command> make_search_command();
std::unique_ptr<Command> make_explore_command();
std::unique_ptr<Command> make_query_command();
std::unique_ptr<Command> make_ps_command();
std::unique_ptr<Command> make_collect_command();
std::unique_ptr<Command> make_watch_command();
std::unique_ptr<Command> make_convert_command();
/// The `trace` family.
std::vector<std::unique_ptr<Command>> make_trace_commands();
std::unique_ptr<Command> make_threads_command();
std::unique_ptr<Command> make_layout_show_command();
std::unique_ptr<Command> make_layout_derive_command();
std::unique_ptr<Command> make_mcp_command();
std::unique_ptr<Command> make_generate_command();

}  // namespace heaproot
