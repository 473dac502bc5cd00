#include "cli/explore/views.h"

#include <fmt/core.h>

#include "cli/command_list.h"

namespace heaproot::explore {
namespace {

std::vector<View> view_rows() {
  const ExplorerFrame::Box type{"type", "Type", "Shop.*"};
  return {
      {"diff", 20},
      {"triage", 20},
      {"threads", 100},
      {"types", 50, {type, {"sort", "Sort by", "bytes, count or retained"}}, {"skip"}},
      {"dominators", 10, {}, {"from", "without"}},
      {"paths", 5, {}, {"type", "address", "skip"}},
      {"object", 50, {}, {"address", "skip"}},
      {"items",
       50,
       {{"where", "Where", "key startswith user:"}, {"group-by", "Group by", "prefix(key)"}},
       {"address", "sort", "skip"}},
      {"objects",
       50,
       {type,
        {"held-by", "Held by", "Cart._items"},
        {"where", "Where", "Name like A* and size > 1KB"},
        {"group-by", "Group by", "Status, prefix(Key) or holder"}},
       {"thread", "all", "skip"}},
      {"search", 20, {}, {"text"}},
  };
}

/// As `Question` names it.
std::string argument_name(const Option& option) {
  const std::string spelling = option.spellings().back();
  return spelling.substr(spelling.find_first_not_of('-'));
}

}  // namespace

const View* find_view(const std::string& command) {
  static const std::vector<View> kViews = view_rows();
  const auto view = std::ranges::find(kViews, command, &View::command);
  return view == kViews.end() ? nullptr : &*view;
}

Result<BoundCommand> bind_question(const View& view, const Question& question, std::span<const std::string> inputs) {
  BoundCommand bound{.words = {view.command}};
  for (auto& candidate : make_commands()) {
    if (candidate->describe().name == view.command) bound.command = std::move(candidate);
  }
  const std::vector<Option> options = bound.command->options();
  for (const std::string& input : inputs) options.front().store(bound.words.emplace_back(input));
  std::vector<std::string> option_words;
  for (const auto& [name, value] : question.arguments) {
    const auto option = std::ranges::find(options, name, argument_name);
    if (option == options.end() || (std::ranges::count(view.boxes, name, &ExplorerFrame::Box::name) == 0 &&
                                    std::ranges::count(view.other_arguments, name) == 0))
      return fail(ErrorCode::Usage, fmt::format("this view has no argument '{}'", name));
    if (option->is_flag()) *std::get<bool*>(option->target) = true;
    option->store(value);
    if (!option->is_positional()) option_words.push_back(option->names);
    if (!option->is_flag()) (option->is_positional() ? bound.words : option_words).push_back(value);
  }
  bound.words.insert(bound.words.end(), option_words.begin(), option_words.end());
  return bound;
}

}  // namespace heaproot::explore
