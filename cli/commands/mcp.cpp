#include "base/memory_limits.h"
#include "base/typed_values.h"
#include "cli/command_list.h"
#include "cli/mcp/server.h"

namespace heaproot {
namespace {

class McpCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "mcp",
            .question = "Serve the analyses to an AI assistant, over stdio",
            .examples = {"heaproot mcp", "heaproot mcp --allow-attach --allow-write --show-values --cache 4GB"},
            .owns_stdout = true};
  }

  std::vector<Option> options() override {
    return {{"--allow-attach", "", "Let it list, pause and read running processes", &permissions_.attach},
            {"--allow-write", "", "Let it write new files", &permissions_.write},
            {"--cache", "SIZE", "Memory for heaps kept between questions (default: half of what is free)", &cache_},
            {"--max-reply", "SIZE", "Cut the lists in a reply to fit this (default: 50KB)", &longest_reply_}};
  }

  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    HR_TRY(cache, parse_optional_size(cache_));
    HR_TRY(longest_reply, parse_size(longest_reply_));
    if (longest_reply < 1000) return fail(ErrorCode::Usage, "--max-reply takes a size of 1KB or more");
    permissions_.values = context.show_values;
    HR_CHECK(mcp::serve({permissions_, context.analysis.input, cache.value_or(available_memory() / 2), longest_reply}));
    return Report();
  }

 private:
  mcp::Permissions permissions_;
  std::optional<std::string> cache_;
  std::string longest_reply_ = "50KB";
};

}  // namespace

std::unique_ptr<Command> make_mcp_command() { return std::make_unique<McpCommand>(); }

}  // namespace heaproot
