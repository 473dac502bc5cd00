#include "cli/command_list.h"
#include "reports/queries/snapshot_view.h"

namespace heaproot {
namespace {

class ConvertCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {.name = "convert",
            .question =
                "Turn a dump into a small snapshot with no values in it, an index, a .gcdump, a pprof profile or a "
                "database",
            .examples = {"heaproot convert app.core -o app.hrsnap",
                         "heaproot convert app.core -o small.hrsnap --sample 100k",
                         "heaproot convert app.core -o app.hrindex", "heaproot convert app.hrsnap -o app.gcdump",
                         "heaproot convert app.core -o heap.sqlite", "heaproot convert app.core -o heap.pb.gz"},
            .own_output = "The .hrsnap, .hrindex, .gcdump, .pb.gz or .sqlite file to write"};
  }

  std::vector<Option> options() override { return {input_option(), sample_option(sample_)}; }

  Result<Report> run(const Context& context) override {
    HR_TRY(sample, parse_sample(sample_));
    HR_TRY(written, write_snapshot(input(), {context.output, sample}, context.analysis));
    return snapshot_report("convert", written);
  }

 private:
  std::optional<std::string> sample_;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace heaproot
