#include <fmt/format.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"
#include "reports/traces/stack_profile.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

constexpr double kSmallestShareInJson = 0.001;
constexpr double kSmallestShareInText = 0.02;
constexpr size_t kMostTreeLines = 60;

struct SampledThread {
  traces::Nanoseconds first = 0;
  traces::Nanoseconds last = 0;
  uint64_t samples = 0;
  /// By stack, and whether the thread was running managed code.
  std::map<std::pair<traces::StackId, bool>, uint64_t> stacks;
};

struct SampleState {
  static bool wants(const traces::EventType& type) {
    return type.meaning == traces::Meaning::ThreadSample || traces::StackTable::names_code(type);
  }

  void add(const traces::Event& event) {
    constexpr uint32_t kManaged = 2;
    if (event.type->meaning != traces::Meaning::ThreadSample) return table.learn(event);
    SampledThread& thread = threads[event.thread];
    if (thread.samples++ == 0) thread.first = event.time;
    thread.last = event.time;
    ++thread.stacks[{table.intern(event), Cursor(event.payload).u32() == kManaged}];
    ++samples;
  }

  uint64_t amount() const { return samples; }

  /// The sampler rests 1 ms between rounds, which themselves take time. The thread that it saw most saw them all.
  double interval_ms() const {
    const auto most = std::ranges::max_element(threads, {}, [](const auto& entry) { return entry.second.samples; });
    if (most == threads.end() || most->second.samples < 2) return 1;
    return traces::to_ms(most->second.last - most->second.first) / static_cast<double>(most->second.samples - 1);
  }

  traces::StackTable table;
  std::map<uint64_t, SampledThread> threads;
  uint64_t samples = 0;
};

struct SampleProfile {
  FrameNames names;
  WeightedStacks stacks;
  uint64_t cpu_samples = 0;
  uint64_t wall_samples = 0;
  /// Of the one kind that was asked for.
  uint64_t samples = 0;
  double interval_ms = 1;
  Json threads = Json::array();

  double ms(uint64_t count) const { return static_cast<double>(count) * interval_ms; }
  std::string share(uint64_t count) const {
    return format_share(static_cast<double>(count), static_cast<double>(samples));
  }
};

SampleProfile profile_of(const SampleState& state, const StacksQuery& query) {
  SampleProfile profile{.interval_ms = state.interval_ms()};
  for (const auto& [id, thread] : state.threads) {
    if (query.thread && id != *query.thread) continue;
    uint64_t running = 0;
    for (const auto& [key, count] : thread.stacks) {
      if (key.second) running += count;
      if (key.second || query.wall_clock)
        profile.stacks[profile.names.resolve(state.table, key.first)] += {count, count};
    }
    profile.cpu_samples += running;
    profile.wall_samples += thread.samples;
    profile.threads.push_back({{"id", id}, {"cpu_samples", running}, {"wall_samples", thread.samples}});
  }
  profile.samples = query.wall_clock ? profile.wall_samples : profile.cpu_samples;
  return profile;
}

struct MethodSamples {
  FrameId frame = 0;
  uint64_t self = 0;
  uint64_t total = 0;
};

/// A recursive method counts once in a stack.
std::vector<MethodSamples> rank_methods(const SampleProfile& profile) {
  std::vector<MethodSamples> methods(profile.names.size());
  std::vector<const Weight*> last_counted(methods.size());
  for (const auto& [frames, weight] : profile.stacks) {
    methods[frames.back()].self += weight.samples;
    for (const FrameId frame : frames) {
      methods[frame].frame = frame;
      if (std::exchange(last_counted[frame], &weight) != &weight) methods[frame].total += weight.samples;
    }
  }
  std::ranges::stable_sort(methods, std::greater(),
                           [](const MethodSamples& one) { return std::pair(one.self, one.total); });
  return methods;
}

Table add_top_methods(const SampleProfile& profile, size_t top, Report& report) {
  Table table{{{"Self"}, {""}, {"With callees"}, {""}, {"Method", Table::Content::Name}}};
  report.records.columns = {"name", "self_samples", "self_ms", "total_samples", "total_ms"};
  for (const MethodSamples& method : rank_methods(profile)) {
    if (report.records.rows.size() == top) break;
    const std::string& name = profile.names[method.frame];
    report.records.rows.push_back({{"name", name},
                                   {"self_samples", method.self},
                                   {"self_ms", profile.ms(method.self)},
                                   {"total_samples", method.total},
                                   {"total_ms", profile.ms(method.total)}});
    if (method.self == 0) continue;
    table.rows.push_back({format_ms(profile.ms(method.self)), profile.share(method.self),
                          format_ms(profile.ms(method.total)), profile.share(method.total), name});
  }
  report.result["methods"] = report.records.rows;
  return table;
}

Json call_tree_json(const SampleProfile& profile) {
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

Table call_tree_table(const SampleProfile& profile) {
  double share = kSmallestShareInText;
  std::vector<CallNode> nodes = call_tree(profile.stacks, share);
  while (nodes.size() > kMostTreeLines && share < 0.1) nodes = call_tree(profile.stacks, share *= 2);
  Table table{{{"With callees"}, {""}, {"Call tree", Table::Content::Name}}};
  for (const CallNode& node : std::span(nodes).subspan(1)) {
    table.rows.push_back({format_ms(profile.ms(node.total)), profile.share(node.total),
                          std::string(node.depth - 1, ' ') + profile.names[node.frame]});
  }
  return table;
}

}  // namespace

Result<Report> trace_stacks_report(const TraceInput& input, const StacksQuery& query, const QueryOptions& options) {
  HR_TRY(trace, analyse_process<SampleState>(input, options.input.work));
  if (query.thread && trace.pid && !trace.state.threads.contains(*query.thread)) {
    return fail(ErrorCode::Usage, fmt::format("the trace has no samples of thread {}", *query.thread),
                {{"The JSON lists the threads.", command_line({"trace", "stacks", input.path, "--format", "json"})}});
  }
  const SampleProfile profile = profile_of(trace.state, query);
  Report report = start_trace_report("trace stacks", trace);
  report.add_warnings(naming_warnings(profile.stacks, profile.names));
  report.result.update({{"mode", query.wall_clock ? "wall" : "cpu"},
                        {"samples", profile.samples},
                        {"cpu_samples", profile.cpu_samples},
                        {"wall_samples", profile.wall_samples},
                        {"interval_ms", profile.interval_ms},
                        {"threads", profile.threads}});
  Table methods = add_top_methods(profile, options.top, report);
  report.result["call_tree"] = call_tree_json(profile);

  const std::string kind = query.wall_clock ? "Wall-clock time" : "Time in managed code";
  if (!trace.pid) {
    say_none_recorded("samples from EventPipe", "cpu", report);
  } else if (profile.samples == 0) {
    report.summary =
        fmt::format("None of {} caught a thread in managed code.", format_count(profile.wall_samples, "sample"));
    report.blocks.emplace_back(Paragraph{report.summary});
  } else {
    report.summary = fmt::format("{} has {} of {}.", methods.rows.front().back(), methods.rows.front()[1],
                                 format_count(profile.samples, "sample"));
    report.blocks.emplace_back(
        Paragraph{fmt::format("{}  ~{} on {}, from {} {} apart", kind, format_ms(profile.ms(profile.samples)),
                              format_count(profile.threads.size(), "thread"), format_count(profile.samples, "sample"),
                              format_ms(profile.interval_ms))});
    report.blocks.emplace_back(std::move(methods));
    report.blocks.emplace_back(call_tree_table(profile));
    if (options.figures) {
      report.figures.emplace_back(
          flame_graph(kind + " by call stack", profile.stacks, profile.names, Unit::Milliseconds, profile.interval_ms));
    }
  }
  if (trace.pid && !query.wall_clock)
    report.hints.push_back(
        {"See where threads wait.", command_line({"trace", "stacks", input.path, "--mode", "wall"})});
  HR_CHECK(write_stack_exports(query.exports, profile.stacks, profile.names, Unit::Milliseconds, profile.interval_ms,
                               report));
  return report;
}

}  // namespace heaproot
