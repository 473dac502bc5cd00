#include "reports/traces/stacks_report.h"

#include <fmt/format.h>

#include <span>

#include "base/text.h"
#include "reports/traces/stack_exports.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

/// Bounds the JSON's call tree to a thousand nodes at each depth.
constexpr double kSmallestShareInJson = 0.001;
/// The text's call tree starts with the nodes of at least this share, and doubles it while it has more lines than a
/// screen. The doubling ends at the last share, so that a deep stack does not cost the tree its main branches.
constexpr double kSmallestShareInText = 0.02;
constexpr size_t kMostTreeLines = 60;
constexpr double kCoarseShareInText = 0.1;

std::string share_of_samples(const TimeProfile& profile, uint64_t count) {
  return format_share(static_cast<double>(count), static_cast<double>(profile.samples()));
}

Json profiled_threads_json(const TimeProfile& profile) {
  Json threads = Json::array();
  for (const ProfiledThread& thread : profile.threads)
    threads.push_back({{"id", thread.id}, {"cpu_samples", thread.cpu_samples}, {"wall_samples", thread.wall_samples}});
  return threads;
}

Records method_records(const TimeProfile& profile) {
  Records records{{"name", "self_samples", "self_ms", "total_samples", "total_ms"}};
  for (const MethodSamples& method : profile.methods) {
    records.rows.push_back({{"name", profile.names[method.frame]},
                            {"self_samples", method.self},
                            {"self_ms", profile.ms(method.self)},
                            {"total_samples", method.total},
                            {"total_ms", profile.ms(method.total)}});
  }
  return records;
}

Table method_table(const TimeProfile& profile) {
  Table table{{{"Self"}, {""}, {"With callees"}, {""}, {"Method", Table::Content::Name}}};
  for (const MethodSamples& method : profile.methods) {
    if (method.self == 0) continue;
    table.rows.push_back({format_ms(profile.ms(method.self)), share_of_samples(profile, method.self),
                          format_ms(profile.ms(method.total)), share_of_samples(profile, method.total),
                          profile.names[method.frame]});
  }
  return table;
}

Json call_tree_json(const TimeProfile& profile) {
  Json nodes = Json::array();
  for (const CallNode& node : call_tree(profile.stacks, kSmallestShareInJson)) {
    if (node.depth == 0) continue;
    nodes.push_back({{"name", profile.names[node.frame]},
                     {"depth", node.depth - 1},
                     {"total_samples", node.total},
                     {"self_samples", node.self}});
  }
  return nodes;
}

Table call_tree_table(const TimeProfile& profile) {
  double share = kSmallestShareInText;
  std::vector<CallNode> nodes = call_tree(profile.stacks, share);
  while (nodes.size() > kMostTreeLines && share < kCoarseShareInText) nodes = call_tree(profile.stacks, share *= 2);
  Table table{{{"With callees"}, {""}, {"Call tree", Table::Content::Name}}};
  for (const CallNode& node : std::span(nodes).subspan(1)) {
    table.rows.push_back({format_ms(profile.ms(node.total)), share_of_samples(profile, node.total),
                          std::string(node.depth - 1, ' ') + profile.names[node.frame]});
  }
  return table;
}

}  // namespace

Report trace_stacks_report(const TimeProfile& profile, const ViewOptions& view) {
  Report report = start_trace_report("trace stacks", profile.trace);
  report.records = method_records(profile);
  report.result.update({{"mode", profile.wall_clock ? "wall" : "cpu"},
                        {"samples", profile.samples()},
                        {"cpu_samples", profile.cpu_samples},
                        {"wall_samples", profile.wall_samples},
                        {"interval_ms", profile.interval_ms},
                        {"threads", profiled_threads_json(profile)}});
  report.result["methods"] = report.records.rows;
  report.result["call_tree"] = call_tree_json(profile);

  if (!profile.trace.pid) {
    say_none_recorded("samples from EventPipe", "cpu", report);
    return report;
  }
  if (!profile.wall_clock) {
    report.hints.push_back(
        {"See where threads wait.", command_line({"trace", "stacks", profile.trace.path, "--mode", "wall"})});
  }
  if (!profile.hottest) {
    report.summary =
        fmt::format("None of {} caught a thread in managed code.", format_count(profile.wall_samples, "sample"));
    report.blocks.emplace_back(Paragraph{report.summary});
    return report;
  }
  const std::string kind = profile.wall_clock ? "Wall-clock time" : "Time in managed code";
  const std::string samples = format_count(profile.samples(), "sample");
  report.summary = fmt::format("{} has {} of {}.", profile.names[profile.hottest->frame],
                               share_of_samples(profile, profile.hottest->self), samples);
  report.blocks.emplace_back(
      Paragraph{fmt::format("{}  ~{} on {}, from {} {} apart", kind, format_ms(profile.ms(profile.samples())),
                            format_count(profile.threads.size(), "thread"), samples, format_ms(profile.interval_ms))});
  report.blocks.emplace_back(method_table(profile));
  report.blocks.emplace_back(call_tree_table(profile));
  if (view.figures) {
    report.figures.emplace_back(
        flame_graph(kind + " by call stack", profile.stacks, profile.names, Unit::Milliseconds, profile.interval_ms));
  }
  return report;
}

}  // namespace heaproot
