#include "analysis/queries/heap_search.h"

#include <set>

#include "analysis/type_pattern.h"
#include "analysis/values/value.h"
#include "base/text.h"
#include "base/typed_values.h"
#include "heapgraph/diff/subtree_sizes.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

using NameTest = std::function<bool(const std::string&)>;

template <typename Match, typename Size>
SearchAnswer::Matches<Match> largest_matches(std::vector<Match> all, size_t limit, Size size) {
  std::ranges::stable_sort(all, std::greater(), size);
  const size_t count = all.size();
  all.resize(std::min(count, limit));
  return {std::move(all), count};
}

std::vector<SearchAnswer::Type> matching_types(const LoadedHeap& heap, const std::string& text,
                                               const NameTest& matches) {
  // It knows C#'s spellings, such as List<int>.
  const TypePattern pattern(text);
  std::map<std::string, uint64_t> objects;
  for (TypeId id = 0; id < heap.graph.types.size(); ++id) {
    const TypeInfo& type = heap.graph.types[id];
    if (matches(type.source_name) || pattern.matches(type.name)) objects[type.source_name] += heap.counts().by_type[id];
  }
  std::vector<SearchAnswer::Type> types;
  types.reserve(objects.size());
  for (const auto& [name, count] : objects) types.push_back({name, count});
  return types;
}

std::vector<SearchAnswer::Field> matching_fields(const OwnershipTree& tree, const NameTest& matches) {
  std::vector<std::string> names(tree.steps.size());
  for (StepId id = 1; id < tree.steps.size(); ++id) {
    const OwnerStep& step = tree.steps[id];
    if (!step.field.empty() && (matches(label_of(step)) || matches(short_label_of(step))))
      names[id] = step.field.full();
  }
  const std::vector<BeforeAfter> sizes = subtree_sizes(tree);
  std::map<std::string, Bytes> bytes;
  for (OwnerPathId path = 1; path < tree.paths.size(); ++path) {
    const std::string& name = names[tree.paths[path].step];
    if (name.empty()) continue;
    OwnerPathId above = tree.paths[path].parent;
    while (above != kTopPath && names[tree.paths[above].step] != name) above = tree.paths[above].parent;
    if (above == kTopPath) bytes[name] += sizes[path][1];
  }
  std::vector<SearchAnswer::Field> fields;
  fields.reserve(bytes.size());
  for (const auto& [name, held] : bytes) fields.push_back({name, held});
  return fields;
}

std::vector<SearchAnswer::Frame> matching_frames(const ThreadStates& states, const NameTest& matches) {
  std::vector<bool> is_match;
  for (const CodePlace& place : states.places) is_match.push_back(matches(place.method));
  std::map<std::string, std::set<uint32_t>> threads;
  for (const ThreadStack& thread : states.threads) {
    for (const uint32_t frame : thread.frames) {
      if (is_match[frame]) threads[states.places[frame].method].insert(thread.id);
    }
  }
  std::vector<SearchAnswer::Frame> frames;
  frames.reserve(threads.size());
  for (const auto& [method, ids] : threads) frames.push_back({method, {ids.begin(), ids.end()}});
  return frames;
}

}  // namespace

Result<SearchAnswer> search_heap(const std::string& input, const SearchQuery& query, const AnalysisOptions& options) {
  if (query.text.empty()) return fail(ErrorCode::Usage, "search needs some text to look for");
  HR_TRY(heap, load_heap(input, options));
  SearchAnswer answer{heap, query};
  if (const Result<Address> address = parse_address(query.text); address && heap->graph.node_at(*address) != kNoNode)
    answer.object = heap->graph.node_at(*address);
  // A finding's name may be a path, whose last field is the one to find.
  const size_t arrow = query.text.rfind("-> ");
  const std::string wanted = ascii_lowercase(arrow == std::string::npos ? query.text : query.text.substr(arrow + 3));
  const NameTest matches = [&, glob = "*" + wanted + "*"](const std::string& name) {
    return contains(wanted, "*") ? matches_glob(glob, ascii_lowercase(name)) : contains(ascii_lowercase(name), wanted);
  };
  answer.types = largest_matches(matching_types(*heap, query.text, matches), query.limit, &SearchAnswer::Type::objects);
  answer.fields = largest_matches(matching_fields(heap->owners(options.input.work), matches), query.limit,
                                  &SearchAnswer::Field::bytes);
  answer.frames = largest_matches(matching_frames(heap->thread_states(), matches), query.limit,
                                  [](const SearchAnswer::Frame& frame) { return frame.threads.size(); });
  if (!query.show_values || heap->memory() == nullptr) return answer;

  const SetQuery strings{.type = std::string(well_known::kString),
                         .where = {"this like " + quoted_literal("*" + query.text + "*")},
                         .show_values = true};
  answer.strings_are_pending = query.in_a_hurry && !is_selected_already(*heap, strings);
  if (answer.strings_are_pending) return answer;
  HR_TRY(found, list_objects(heap, {strings, {.limit = query.limit}, true}, options.input.work));
  answer.strings = std::move(found);
  return answer;
}

}  // namespace heaproot
