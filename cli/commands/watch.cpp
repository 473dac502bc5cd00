#include "base/typed_values.h"
#include "cli/command_list.h"
#include "cli/metrics/metrics_output.h"
#include "cli/terminal.h"
#include "monitor/watch_metrics.h"
#include "monitor/watch_view.h"

namespace heaproot {
namespace {

class WatchCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "watch",
            .question = "Take snapshots of a running process over time, and show what grows",
            .examples = {"heaproot watch -p 4711 --interval 5m -o snapshots",
                         "heaproot watch -n Shop --threshold 80% --count 2 -o /var/log/shop"},
            .rows_for_people = 5,
            .own_output = "The folder for the snapshots (default: this one)"};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = process_.options();
    all.insert(all.end(),
               {{"--interval", "TIME", "Between snapshots (default: 1m, or none with --threshold)", &interval_},
                {"--threshold", "SIZE",
                 "Take one when memory crosses this: a resident size, or a share of the cgroup's limit", &threshold_},
                {"--keep", "N", "Keep and compare the last N snapshots (default: 5)", &keep_},
                {"--count", "N", "End after N snapshots (default: at Ctrl-C, or when the process ends)", &count_},
                {"--min-size", "SIZE", "Show growth of at least this (default: 100 KB)", &smallest_},
                sample_option(sample_)});
    std::ranges::move(metrics_.options(), std::back_inserter(all));
    return all;
  }

  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    HR_TRY(pid, process_.resolve());
    HR_TRY(keep, parse_count("--keep", keep_, 1, SIZE_MAX));
    HR_TRY(count, count_ ? parse_count("--count", *count_, 1, SIZE_MAX) : SIZE_MAX);
    HR_TRY(smallest, parse_size(smallest_));
    HR_TRY(sample, parse_sample(sample_));
    WatchQuery query{.pid = pid,
                     .keep = keep,
                     .count = count,
                     .sample = sample,
                     .smallest = smallest,
                     .page = {.limit = context.view.top}};
    if (!context.output.empty()) query.folder = context.output;
    if (interval_ || !threshold_) {
      HR_TRY(interval, parse_duration(interval_.value_or("1m"), std::chrono::seconds(1)));
      query.interval = interval;
    }
    if (threshold_) {
      HR_TRY(threshold, parse_threshold(*threshold_));
      query.threshold = threshold;
    }
    HR_CHECK(metrics_.start(watch_metrics({}), context));
    catch_interrupts();
    const auto show = [&](const WatchAnswer& so_far, Report update) {
      if (const Status published = metrics_.publish(watch_metrics(so_far)); !published)
        update.add_warnings({{"metrics_failed", published.error().message, false}});
      context.show(update);
    };
    const WatchHooks hooks{[&](const WatchAnswer& so_far) { show(so_far, watch_update(so_far, context.view)); },
                           [&](const WatchAnswer& so_far, const Error& error) { show(so_far, watch_failure(error)); },
                           was_interrupted};
    return watch_process(query, context.analysis, hooks).map(watch_report);
  }

 private:
  static Result<MemoryThreshold> parse_threshold(const std::string& text) {
    if (text.ends_with('%')) {
      HR_TRY(percent, parse_count("a share in --threshold", text.substr(0, text.size() - 1), 1, 100));
      return MemoryThreshold{.share = static_cast<double>(percent) / 100};
    }
    HR_TRY(bytes, parse_size(text));
    return MemoryThreshold{std::max<Bytes>(bytes, 1)};
  }

  ProcessChoice process_;
  MetricsOutput metrics_;
  std::optional<std::string> interval_;
  std::optional<std::string> threshold_;
  std::string keep_ = "5";
  std::optional<std::string> count_;
  std::string smallest_ = "100KB";
  std::optional<std::string> sample_;
};

}  // namespace

std::unique_ptr<Command> make_watch_command() { return std::make_unique<WatchCommand>(); }

}  // namespace heaproot
