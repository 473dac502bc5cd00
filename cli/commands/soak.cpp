#include "base/typed_values.h"
#include "cli/command_list.h"
#include "cli/gate_options.h"
#include "cli/terminal.h"
#include "monitor/soak_view.h"

namespace heaproot {
namespace {

class SoakCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "soak",
            .question = "Run a program through rounds of work, and check the snapshots taken after each",
            .examples = {"heaproot soak --action ./send-requests.sh -- dotnet Shop.dll",
                         "heaproot soak -p 4711 --interval 1m --rounds 10",
                         "heaproot soak --no-live Shop.CartSession -- dotnet test"},
            .rows_for_people = 10,
            .is_gate = true};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = process_.options();
    all.insert(
        all.end(),
        {{"--", "COMMAND", "The program to start, and its arguments", &query_.command},
         {"--action", "CMD", "A shell command that does one round of work", &query_.action},
         {"--interval", "TIME", "Wait this long in each round. With neither, checkpoints end the rounds", &interval_},
         {"--ready", "CMD", "Run this until it succeeds, before the first round", &query_.ready},
         {"--warmup", "N", "Rounds before the first snapshot (default: 2, or 1 with checkpoints)", &warmup_},
         {"--rounds", "N", "Rounds after it (default: 5, or all with checkpoints)", &rounds_},
         {"--max-rounds", "N", "While it cannot tell, add rounds up to this many (default: 3 times --rounds)",
          &most_rounds_},
         {"--timeout", "TIME", "For start-up, an action, or the next checkpoint (default: 10m)", &timeout_},
         {"--snapshots", "DIR", "Make the folder for the snapshots here (default: this one)", &query_.snapshot_parent},
         {"--keep-snapshots", "", "Keep them after a pass too", &query_.keep_snapshots},
         {"--trace", "", "Also record which code allocates what survives, for diff --trace", &query_.trace},
         sample_option(sample_)});
    std::ranges::move(gate_.options(), std::back_inserter(all));
    return all;
  }

  std::vector<std::string> inputs() const override { return gate_.files(); }

  Result<Report> run(const Context& context) override {
    HR_CHECK(resolve_target());
    HR_CHECK(resolve_rounds());
    if (query_.trace && query_.action.empty() && !interval_)
      return fail(ErrorCode::Usage, "--trace needs --action or --interval");
    HR_TRY(gate, gate_.resolve());
    query_.gate = std::move(gate);
    catch_interrupts();
    HR_TRY(answer, run_soak(query_, context.analysis, {context.tell, was_interrupted}));
    return soak_report(std::move(answer), context.view);
  }

 private:
  Status resolve_target() {
    if (query_.command.empty() ? !process_.pid && !process_.name : process_.pid.has_value())
      return fail(ErrorCode::Usage, "give either a process, with -p PID or -n NAME, or a command to start, after --");
    if (!query_.command.empty()) {
      query_.process_name = process_.name.value_or("");
      return {};
    }
    if (query_.action.empty() && !interval_)
      return fail(ErrorCode::Usage,
                  "a running process needs --action or --interval; checkpoints work in a program that soak starts");
    HR_TRY(pid, process_.resolve());
    query_.pid = pid;
    return {};
  }

  Status resolve_rounds() {
    constexpr size_t kMostRounds = 100'000;
    if (warmup_) {
      HR_TRY(count, parse_count("--warmup", *warmup_, 0, kMostRounds));
      query_.warmup = count;
    }
    if (rounds_) {
      HR_TRY(count, parse_count("--rounds", *rounds_, 1, kMostRounds));
      query_.rounds = count;
    }
    if (most_rounds_) {
      HR_TRY(count, parse_count("--max-rounds", *most_rounds_, query_.rounds.value_or(1), kMostRounds));
      query_.most_rounds = count;
    }
    if (interval_) {
      HR_TRY(interval, parse_duration(*interval_, std::chrono::seconds(1)));
      query_.interval = interval;
    }
    HR_TRY(timeout, parse_duration(timeout_, std::chrono::seconds(1)));
    HR_TRY(sample, parse_sample(sample_));
    query_.timeout = timeout;
    query_.sample = sample;
    return {};
  }

  SoakQuery query_;
  ProcessChoice process_;
  GateOptions gate_;
  std::optional<std::string> interval_;
  std::optional<std::string> warmup_;
  std::optional<std::string> rounds_;
  std::optional<std::string> most_rounds_;
  std::string timeout_ = "10m";
  std::optional<std::string> sample_;
};

}  // namespace

std::unique_ptr<Command> make_soak_command() { return std::make_unique<SoakCommand>(); }

}  // namespace heaproot
