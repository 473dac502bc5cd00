#include "monitor/watch_metrics.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr size_t kMostRootsInMetrics = 10;
constexpr size_t kLongestLabel = 200;

std::string label_value(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text.substr(0, kLongestLabel))) {
    if (letter == '\\' || letter == '"') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

class Exposition {
 public:
  /// Starts a metric.
  Exposition& metric(std::string_view name, std::string_view help) {
    name_ = fmt::format("heaproot_{}", name);
    text +=
        fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  template <typename Number>
  void sample(Number value, std::string_view labels = {}) {
    text += labels.empty() ? fmt::format("{} {}\n", name_, value) : fmt::format("{}{{{}}} {}\n", name_, labels, value);
  }

  std::string text;

 private:
  std::string name_;
};

struct RootSeries {
  std::string signature;
  std::string labels;
  int64_t bytes = 0;
  int64_t growth = 0;
  int64_t is_steady = 0;
};

/// The same field on several paths is one series.
std::vector<RootSeries> series_of_roots(const GrowthDiff& diff) {
  std::vector<RootSeries> all;
  for (const GrowthRoot& root : diff.growth) {
    auto series = std::ranges::find(all, root.signature, &RootSeries::signature);
    if (series == all.end()) {
      if (all.size() == kMostRootsInMetrics) continue;
      series = all.insert(series, {root.signature, fmt::format(R"(signature="{}",name="{}",shape="{}")", root.signature,
                                                               label_value(root.name), root.shape->code)});
    }
    series->bytes += static_cast<int64_t>(root.weight().back());
    series->growth += root.growth();
    series->is_steady |= root.trend == Trend::Steady ? 1 : 0;
  }
  return all;
}

void add_roots(const GrowthDiff& diff, Exposition& out) {
  const std::vector<RootSeries> roots = series_of_roots(diff);
  const auto add = [&](std::string_view name, std::string_view help, int64_t RootSeries::* figure) {
    out.metric(name, help);
    for (const RootSeries& root : roots) out.sample(root.*figure, root.labels);
  };
  add("growth_root_bytes", "What a field that grew holds, native memory included.", &RootSeries::bytes);
  add("growth_root_growth_bytes", "What it gained across the snapshots that are kept.", &RootSeries::growth);
  add("growth_root_steady", "1 if it went on growing across them.", &RootSeries::is_steady);
}

}  // namespace

std::string watch_metrics(const WatchAnswer& so_far) {
  Exposition out;
  out.metric("snapshots_total", "Snapshots taken.").sample(so_far.taken);
  out.metric("snapshot_failures_total", "Snapshots that could not be taken.").sample(so_far.failed);
  if (so_far.kept.empty()) return out.text;
  const WatchedSnapshot& last = so_far.kept.back();
  out.metric("last_snapshot_timestamp_seconds", "When the last snapshot was taken.").sample(last.taken_at);
  out.metric("last_snapshot_complete", "0 if its figures are partial.")
      .sample(std::ranges::any_of(last.written.warnings, &Warning::partial) ? 0 : 1);
  out.metric("pause_seconds", "How long it paused the process.").sample(last.written.pause_ms.value_or(0) / 1000);
  out.metric("window_seconds", "From the oldest snapshot that is kept to the last.")
      .sample(last.taken_at - so_far.kept.front().taken_at);
  if (const std::optional<MemoryAccount>& memory = last.written.memory) {
    out.metric("memory_bytes", "The parts of the process.");
    for (size_t part = 0; part < memory->parts.size(); ++part)
      out.sample(memory->parts[part], fmt::format(R"(part="{}")", part_name(static_cast<MemoryPart>(part))));
  }
  if (so_far.diff) add_roots(so_far.diff->diff, out);
  return out.text;
}

}  // namespace heaproot
