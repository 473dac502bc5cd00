#include "analysis/sql/sql_query.h"

#include "analysis/sql/statement.h"

namespace heaproot {

Result<SqlAnswer> run_sql(const std::string& input, const SqlQuery& query, const AnalysisOptions& options,
                          const SqlRowSink* sink) {
  const Work& work = options.input.work;
  HR_CHECK(sql::Statement::prepare(query, nullptr, work));
  HR_TRY(heap, load_heap(input, options));
  HR_TRY(statement, sql::Statement::prepare(query, heap.get(), work));

  SqlAnswer answer{.input = input, .columns = statement->columns(), .warnings = heap->warnings};
  if (heap->graph.sampling) {
    answer.warnings.push_back(
        {"sampled", input + " is a sample, in which a row may stand for many: use SUM(count), not COUNT(*)", false});
  }
  if (sink != nullptr) sink->on_columns(answer.columns);
  for (size_t rank = 0;; ++rank) {
    HR_TRY(has_row, statement->step());
    if (!has_row || rank == query.page.end()) {
      HR_CHECK(statement->check_field_names());
      answer.more_rows = has_row;
      return answer;
    }
    if (rank < query.page.offset) continue;
    ++answer.row_count;
    if (sink != nullptr) {
      HR_CHECK(sink->on_row(statement->row()));
    } else {
      answer.rows.push_back(statement->row());
    }
  }
}

}  // namespace heaproot
