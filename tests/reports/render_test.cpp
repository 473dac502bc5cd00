#include "reports/render/render.h"

#include <gtest/gtest.h>

namespace heaproot::testing {
namespace {

Report awkward_report() {
  Report report{.command = "types", .summary = "s", .result = {{"name", "a\xFF"}}};
  report.blocks = {Paragraph{"List<T> *grew*"},
                   Table{{{"Count"}, {"Type", Table::Content::Name}}, {{"7", "A|B`1"}, {"1,000", "\033[2J"}}},
                   ItemList{.items = {{"+1 MB", "X.y", "list", {"static X.y", "Z"}, {"advice"}}}}};
  report.records = {{"name", "bytes", "path"},
                    Json::array({{{"name", "=cmd()"}, {"bytes", -5}, {"path", {"a,b", "c\"d"}}}})};
  report.add_warnings({{"truncated", "cut", true, {{"Again.", "dotnet-dump collect"}}}});
  report.hints.push_back({"More.", command_line({"paths", "it's.core", "--type", "List<int>"})});
  return report;
}

TEST(Render, Text) {
  EXPECT_EQ(render_text(awkward_report(), false), R"(This answer is partial (truncated).

List<T> *grew*

Count  Type
    7  A|B`1
1,000  �[2J

1  +1 MB  X.y  list
   static X.y -> Z
   advice

Again.
  dotnet-dump collect
Next: heaproot paths 'it'\''s.core' --type 'List<int>'
)");
}

TEST(Render, Markdown) {
  EXPECT_EQ(render_markdown(awkward_report()), R"(## heaproot types

> **Partial answer:** cut

List\<T\> \*grew\*

| Count | Type |
|--:|---|
| 7 | `` A\|B`1 `` |
| 1,000 | `�[2J` |

1. **+1 MB** `X.y` list
   - `static X.y -> Z`
   - advice

Again. `dotnet-dump collect`

More. `heaproot paths 'it'\''s.core' --type 'List<int>'`
)");
}

TEST(Render, CsvKeepsNamesAsTextAndNumbersAsNumbers) {
  EXPECT_EQ(render_csv(awkward_report()), "name,bytes,path\n'=cmd(),-5,\"a,b -> c\"\"d\"\n");
}

TEST(Render, JsonSurvivesInvalidUtf8) {
  const Json json = Json::parse(render_json(awkward_report()));
  EXPECT_EQ(json["complete"], false);
  EXPECT_EQ(json["result"]["name"], "a\uFFFD");
  EXPECT_EQ(json["warnings"], Json::parse(R"([{"code": "truncated", "message": "cut"}])"));
}

}  // namespace
}  // namespace heaproot::testing
