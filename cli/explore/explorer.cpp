#include "cli/explore/explorer.h"

#include <fmt/core.h>

#include "analysis/heaps/heap_cache.h"
#include "cli/about.h"
#include "cli/explore/guard.h"
#include "cli/explore/jobs.h"
#include "cli/explore/views.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "heapgraph/input/open_input.h"

namespace heaproot::explore {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";

HttpReply page_reply(std::string page, int status = 200) {
  return {status, "text/html; charset=utf-8", std::move(page)};
}

HttpReply progress_reply(const Jobs::Progress& progress) {
  constexpr std::array<const char*, 4> kStates = {"working", "provisional", "done", "gone"};
  const Json reply = {
      {"state", kStates[static_cast<size_t>(progress.state)]}, {"stage", progress.stage}, {"share", progress.share}};
  return {200, "application/json", reply.dump()};
}

class Explorer {
 public:
  Explorer(std::vector<std::string> inputs, const Context& context) : inputs_(std::move(inputs)), context_(context) {
    context_.analysis.cache = &cache_;
    context_.view.figures = true;
    context_.analysis.input.on_open = [this](const ProcessFacts& facts) { origin_.note(facts); };
    context_.analysis.input.work.on_progress = [this, terminal = context.analysis.input.work](std::string_view stage,
                                                                                              double share) {
      if (!Jobs::report(stage, share) && std::this_thread::get_id() == first_thread_) terminal.report(stage, share);
    };
  }

  /// Does all the long work that the first clicks would need.
  Status load() {
    for (const std::string& input : inputs_) {
      if (&input != &inputs_.back() && !is_process_input(input)) continue;
      // Triage can explain a crash without a heap, and else says what is wrong.
      if (const auto heap = load_heap(input, context_.analysis)) cache_.keep(*heap);
    }
    HR_TRY(findings, run(findings_question(), inputs_.size() - 1, false));
    origin_.describe(inputs_, findings);
    findings_ = std::make_shared<const Result<Report>>(std::move(findings));
    if (const std::shared_ptr<LoadedHeap> last = cache_.kept(inputs_.back()))
      last->prepare(context_.analysis.input.work);
    return {};
  }

  const std::string& token() const { return token_; }

  HttpReply answer(const HttpRequest& request) {
    // Browsers ask for it by themselves, and so without the token.
    if (request.path == "/favicon.ico") return {204};
    if (std::string refusal = refusal_of(request, token_); !refusal.empty()) return {403, kPlainText, refusal + "\n"};
    const auto [question, input] = question_in(request.arguments);
    const std::string key = url_of(question, input);
    if (request.method == "POST" && request.path == "/cancel") {
      jobs_.cancel(key);
      return {204};
    }
    if (request.method != "GET" && request.method != "HEAD")
      return {405, kPlainText, "The explorer changes nothing.\n"};
    if (request.path == "/progress") return progress_reply(jobs_.progress_of(key));
    if (request.path != "/") return {404, kPlainText, "There is no such page.\n"};

    const ExplorerFrame frame = frame_of(question, input);
    const Jobs::Answer found = key == url_of(findings_question(), inputs_.size() - 1)
                                   ? findings_
                                   : jobs_.ask(key, [this, asked = question, of = input](bool in_a_hurry) {
                                       return run(asked, of, in_a_hurry);
                                     });
    if (!found) return page_reply(render_waiting_page(frame), 202);
    return page_reply(render_explorer_page(frame, *found), *found ? 200 : 400);
  }

 private:
  Question findings_question() const { return {inputs_.size() > 1 ? "diff" : "triage"}; }

  /// With the index of its input, which is the last unless the URL names another.
  std::pair<Question, size_t> question_in(const UrlArguments& arguments) const {
    Question question = findings_question();
    size_t input = inputs_.size() - 1;
    for (const auto& [name, value] : arguments) {
      if (name == "view") {
        question.command = value;
      } else if (const auto number = parse_count("", value, 1, inputs_.size()); name == "input" && number) {
        input = *number - 1;
      } else if (name != "token" && !value.empty()) {
        question.arguments.emplace_back(name, value);
      }
    }
    return {question, input};
  }

  std::vector<std::pair<std::string, std::string>> fixed_arguments(size_t input) const {
    std::vector<std::pair<std::string, std::string>> fixed = {{"token", token_}};
    if (input + 1 != inputs_.size()) fixed.emplace_back("input", std::to_string(input + 1));
    return fixed;
  }

  std::string url_of(const Question& question, size_t input) const {
    UrlArguments arguments(question.arguments.begin(), question.arguments.end());
    arguments.emplace("view", question.command);
    for (const auto& argument : fixed_arguments(input)) arguments.insert(argument);
    return url_with("/", arguments);
  }

  Result<BoundCommand> bind(const Question& question, size_t input) const {
    const View* view = find_view(question.command);
    if (view == nullptr) return fail(ErrorCode::Usage, fmt::format("there is no view '{}'", question.command));
    return bind_question(*view, question,
                         question.command == "diff" ? std::span(inputs_) : std::span(inputs_).subspan(input, 1));
  }

  /// A snapshot among dumps has none to show, which is no reason to refuse it.
  bool shows_values_of(size_t input) const {
    const std::shared_ptr<LoadedHeap> kept = cache_.kept(inputs_[input]);
    return context_.show_values && (!kept || kept->memory() != nullptr);
  }

  Result<Report> run(const Question& question, size_t input, bool in_a_hurry) {
    HR_TRY(bound, bind(question, input));
    if (input + 1 != inputs_.size()) {
      HR_TRY(heap, load_heap(inputs_[input], context_.analysis));
      cache_.keep(heap);
    }
    Context context = context_;
    context.view.top = find_view(question.command)->rows_per_page;
    context.view.in_a_hurry = in_a_hurry;
    context.show_values = shows_values_of(input);
    return bound.command->run(context);
  }

  ExplorerFrame frame_of(const Question& question, size_t input) const {
    ExplorerFrame frame{.url_of = [this, input](const Question& other) { return url_of(other, input); },
                        .fixed_arguments = fixed_arguments(input),
                        .question = question};
    std::vector<Jump> views = {{"Findings", {"triage"}},
                               {"Types", {"types"}},
                               {"Objects", {"objects", {{"group-by", "@holder"}}}},
                               {"What retains what", {"dominators"}},
                               {"Threads", {"threads"}}};
    if (inputs_.size() > 1) views.insert(views.begin(), {"Growth", {"diff"}});
    for (const auto& [label, asked] : views)
      frame.views.push_back({label, url_of(asked, asked.command == "diff" ? inputs_.size() - 1 : input),
                             asked.command == question.command});
    // An address holds for one input only.
    const bool has_address = question.with("address", "").with("from", "").arguments != question.arguments;
    const Question same = has_address || question.command == "diff" ? Question{"types"} : question.with("skip", "");
    for (size_t other = 0; other < inputs_.size() && inputs_.size() > 1; ++other)
      frame.inputs.push_back(
          {std::string(base_name(inputs_[other])), url_of(other == input ? question : same, other), other == input});
    if (Result<BoundCommand> bound = bind(question, input)) {
      const View& view = *find_view(question.command);
      frame.boxes = view.boxes;
      frame.rows_per_page = view.rows_per_page;
      std::vector<std::string>& words = bound->words;
      if (view.rows_per_page != bound->command->describe().rows_for_people)
        words.insert(words.end(), {"--top", std::to_string(view.rows_per_page)});
      if (shows_values_of(input)) words.emplace_back("--show-values");
      words.insert(words.end(), context_.shared_words.begin(), context_.shared_words.end());
      frame.command = command_line(words);
    }
    return frame;
  }

  const std::vector<std::string> inputs_;
  const std::string token_ = make_token();
  const std::thread::id first_thread_ = std::this_thread::get_id();
  Context context_;
  /// It has only the heaps that it is told to keep: the last, processes, and those that the user has turned to.
  HeapCache cache_{0};
  ReportOrigin origin_;
  Jobs::Answer findings_;
  /// Last, so that its threads end before the rest goes.
  Jobs jobs_;
};

}  // namespace

Status serve(const std::vector<std::string>& inputs, uint16_t port, const Context& context) {
  Explorer explorer(inputs, context);
  HR_TRY(server, HttpServer::bind(port));
  HR_CHECK(explorer.load());
  catch_interrupts();
  server->start([&](const HttpRequest& request) { return explorer.answer(request); });
  const std::string url = fmt::format("http://127.0.0.1:{}/?token={}", server->port(), explorer.token());
  context.tell("open this in your browser, and press Ctrl-C when you are done");
  const Report ready{.command = "explore", .summary = url, .result = {{"url", url}}};
  HR_CHECK(write_to_stdout((context.wants_json ? envelope_of(ready).dump() : url) + "\n"));
  while (!was_interrupted()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return {};
}

}  // namespace heaproot::explore
