#include "analysis/values/value.h"
#include "cli/command_list.h"
#include "reports/queries/objects_view.h"

namespace heaproot {
namespace {

class ObjectsCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"objects",
            "Which instances are there, and what have they in common?",
            {"heaproot objects app.core --type Order --group-by holder",
             "heaproot objects app.core --type Order --held-by Store._open --group-by Status --show-values",
             "heaproot objects app.core --type string --where 'Length > 1000' --generation 2"},
            20,
            100'000};
  }

  std::vector<Option> options() override {
    return {
        input_option(),
        {"--type", "PATTERN", "Only these types; C# spellings and * work", &set_.type},
        {"--held-by", "PATH", "Only those that this field holds, such as Cart._items", &set_.held_by},
        {"--where", "EXPR", "Only those with such fields, as in 'Customer.Name like A*'; may be repeated", &set_.where},
        {"--group-by", "FIELD", "Count them by a field, by prefix(FIELD), or by holder, type, generation or size",
         &set_.group_by},
        {"--generation", "GEN", "Only those in 0, 1, 2, large, pinned or frozen", &generation_},
        {"--min-size", "SIZE", "Only those whose own size is at least this", &smallest_},
        {"--thread", "ID", "Only those that this thread's stack refers to", &thread_},
        {"--all", "", "Garbage too", &set_.with_garbage},
        page_.option()};
  }

  Result<Report> run(const Context& context) override {
    HR_TRY(page, page_.page(context));
    HR_TRY(smallest, parse_optional_size(smallest_));
    ObjectListQuery query{set_, page, context.view.in_a_hurry};
    query.set.show_values = context.show_values;
    if (smallest) query.set.where.push_back("@size >= " + std::to_string(*smallest));
    if (generation_) query.set.where.push_back("@generation = " + quoted_literal(*generation_));
    if (thread_) {
      HR_TRY(thread, parse_count("--thread", *thread_, 1, UINT32_MAX));
      query.set.thread = static_cast<uint32_t>(thread);
    }
    HR_TRY(list, list_objects(input(), query, context.analysis));
    return objects_report(list, context.view);
  }

 private:
  SetQuery set_;
  std::optional<std::string> generation_;
  std::optional<std::string> smallest_;
  std::optional<std::string> thread_;
  PageChoice page_;
};

}  // namespace

std::unique_ptr<Command> make_objects_command() { return std::make_unique<ObjectsCommand>(); }

}  // namespace heaproot
