#include "analysis/sql/heap_tables.h"
#include "base/typed_values.h"
#include "cli/command_list.h"
#include "cli/output.h"
#include "reports/queries/sql_view.h"

namespace heaproot {
namespace {

class QueryCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {.name = "query",
            .question = "Anything else, in read-only SQL",
            .examples = {"heaproot query app.core 'SELECT address, retained FROM objects ORDER BY 2 DESC LIMIT 5'",
                         "heaproot query app.hrsnap 'SELECT * FROM roots' --format csv"},
            .rows_for_people = 100,
            .rows_for_programs = 100'000,
            .streams_rows = true};
  }

  std::vector<Option> options() override {
    return {input_option(),
            {"sql", "SQL", "One SELECT in SQLite's dialect, over " + sql::describe_tables(), &query_.statement},
            {"--timeout", "TIME", "Stop the statement after this long, such as 30s", &timeout_}};
  }

  Result<Report> run(const Context& context) override {
    if (timeout_) {
      HR_TRY(timeout, parse_duration(*timeout_, std::chrono::seconds(1)));
      query_.timeout = std::min<std::chrono::microseconds>(timeout, std::chrono::years(1));
    }
    query_.show_values = context.show_values;
    query_.page.limit = context.view.top;
    return with_row_stream(context, [&](RowStream* stream) {
      if (stream == nullptr) {
        return run_sql(input(), query_, context.analysis).map(sql_report).map([&](Report report) {
          report.about = {{"SQL", query_.statement}};
          return report;
        });
      }
      const SqlRowSink sink = sql_row_sink(*stream);
      return run_sql(input(), query_, context.analysis, &sink).map(sql_report);
    });
  }

 private:
  SqlQuery query_;
  std::optional<std::string> timeout_;
};

}  // namespace

std::unique_ptr<Command> make_query_command() { return std::make_unique<QueryCommand>(); }

}  // namespace heaproot
