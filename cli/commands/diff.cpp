#include "cli/command_list.h"
#include "cli/commands/trace/trace_commands.h"
#include "reports/queries/diff_view.h"
#include "reports/queries/growth_root_view.h"
#include "reports/traces/allocation_sites.h"

namespace heaproot {
namespace {

using OwnSamples = std::vector<std::vector<SampledTypeMatch>>;

/// For a root with no sample of its own, the types that the report lists, and that grew, are looked for in the trace.
std::vector<Annotation> growth_root_sites(const std::vector<GrowthRoot>& roots, const AllocationIndex& trace,
                                          OwnSamples own) {
  std::vector<Annotation> annotations;
  for (size_t index = 0; index < roots.size(); ++index) {
    std::vector<std::string> grown;
    for (const TypeChange& type : Page{.limit = kTypesInJson}.of(roots[index].types)) {
      if (type.bytes > 0) grown.push_back(type.name);
    }
    if (own[index].empty()) own[index] = trace.match_types(grown);
    annotations.push_back(allocation_annotation(trace, own[index], !roots[index].types.empty()));
  }
  return annotations;
}

class DiffCommand final : public Command {
 public:
  Description describe() const override {
    return {"diff",
            "What grew, and which field holds it?",
            {"heaproot diff before.core after.core",
             "heaproot diff 1.core 2.core 3.core      # steady growth, or a plateau?",
             "heaproot diff before.hrsnap after.hrsnap --trace app.nettrace      # and who allocated it?",
             "heaproot diff a.core.zst b.core.zst --format json --min-size 100KB"},
            10};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = trace_.options();
    all.insert(
        all.begin(),
        {{"inputs", "INPUT", "Two or more dumps or snapshots, oldest first; pid:N is a running process", &inputs_},
         {"--min-size", "SIZE", "List changes of at least this (default: 1 KB and 0.5% of all growth)", &smallest_}});
    return all;
  }

  std::vector<std::string> inputs() const override { return trace_.with_trace(inputs_); }

  Result<Report> run(const Context& context) override {
    if (inputs_.size() < 2) {
      return fail(ErrorCode::Usage, "diff needs two dumps or more",
                  {{"With one dump, see what retains its memory.", command_line({"dominators", inputs_.front()})}});
    }
    HR_TRY(smallest, parse_optional_size(smallest_));
    HR_TRY(trace, trace_.read(context.analysis.input.work));
    OwnSamples own;
    const auto find_samples = [&](const AssignedHeap& last, const OwnershipTree& tree, const GrowthDiff& diff) {
      if (trace) own = trace->match_objects(last, tree, diff.growth);
    };
    HR_TRY(answer, diff_heaps({inputs_, smallest, {.limit = context.view.top}, find_samples}, context.analysis));
    if (!trace) return diff_report(answer, context.view);
    Report report = diff_report(answer, context.view, growth_root_sites(answer.diff.growth, *trace, std::move(own)));
    report.add_warnings(allocation_site_warnings(*trace));
    return report;
  }

 private:
  std::vector<std::string> inputs_;
  std::optional<std::string> smallest_;
  TraceChoice trace_;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace heaproot
