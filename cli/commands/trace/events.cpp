#include "base/typed_values.h"
#include "cli/commands/trace/trace_commands.h"
#include "cli/output.h"
#include "reports/traces/events_report.h"
#include "reports/traces/payload_json.h"

namespace heaproot {
namespace {

class TraceEventsCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "trace events",
            .question = "List events with their payloads, and the time from each Start to its Stop",
            .examples = {"heaproot trace events app.nettrace --provider My-Company-Shop --name Request",
                         "heaproot trace events app.nettrace --activity //1/6",
                         "heaproot trace events app.nettrace --from 2s --to 2.5s --format jsonl"},
            .rows_for_people = 50,
            .rows_for_programs = 100'000,
            .streams_rows = true};
  }

  std::vector<Option> options() override {
    EventFilter& filter = query_.filter;
    return {trace_file_option(path_),
            {"--provider", "PATTERN", "Part of the provider's name, with * for anything; may be repeated",
             &filter.providers},
            {"--name", "PATTERN", "The same for the event's name", &filter.names},
            {"--from", "TIME", "Since the trace began; a bare number is milliseconds", &from_},
            {"--to", "TIME", "The same, for the last event", &to_},
            {"--thread", "ID", "May be repeated", &threads_},
            {"--process", "PID", "In a trace of several processes", &process_},
            {"--text", "TEXT", "Part of the name or of a value, or field=value", &text_},
            {"--activity", "PATH", "An activity such as //1/6 and those within it, or a GUID", &filter.activity}};
  }

  std::vector<std::string> inputs() const override { return {path_}; }

  Result<Report> run(const Context& context) override {
    EventFilter& filter = query_.filter;
    HR_CHECK(parse_time(from_, filter.from));
    HR_CHECK(parse_time(to_, filter.to));
    if (filter.from > filter.to) return fail(ErrorCode::Usage, "--from is later than --to");
    for (const std::string& text : threads_) {
      HR_TRY(thread, parse_count("--thread", text, 0, SIZE_MAX));
      filter.threads.push_back(thread);
    }
    if (process_) {
      HR_TRY(pid, parse_count("--process", *process_, 0, UINT32_MAX));
      filter.pid = static_cast<uint32_t>(pid);
    }
    if (!filter.activity.empty() && !filter.activity.starts_with("//")) {
      const std::optional<traces::Guid> guid = traces::parse_guid(filter.activity);
      if (!guid)
        return fail(ErrorCode::Usage, "--activity takes a path such as //1/6 or a GUID, not '" + filter.activity + "'");
      filter.activity = traces::format_guid(*guid);
    }
    if (!text_.empty()) filter.search = EventSearch{text_, payload_real_text};
    query_.events = {.limit = context.view.top};
    query_.show_values = context.show_values;
    return with_row_stream(context, [&](RowStream* stream) -> Result<Report> {
      EventsView view(stream);
      const auto add = [&](const ListedEvent& event) { return view.add(event); };
      HR_TRY(counts, list_events(path_, query_, add, context.analysis.input.work));
      return view.finish(counts);
    });
  }

 private:
  static Status parse_time(const std::optional<std::string>& text, traces::Nanoseconds& time) {
    if (!text) return {};
    HR_TRY(parsed, *text == "0" ? std::chrono::microseconds(0) : parse_duration(*text, std::chrono::milliseconds(1)));
    time = std::min<int64_t>(parsed.count(), INT64_MAX / 1000) * 1000;
    return {};
  }

  std::string path_;
  EventsQuery query_;
  std::string text_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::vector<std::string> threads_;
  std::optional<std::string> process_;
};

}  // namespace

std::unique_ptr<Command> make_trace_events_command() { return std::make_unique<TraceEventsCommand>(); }

}  // namespace heaproot
