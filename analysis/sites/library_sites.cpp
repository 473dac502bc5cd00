#include "analysis/sites/library_sites.h"

#include <algorithm>

#include "analysis/sites/site_ranking.h"
#include "analysis/sites/verbs.h"
#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

// Scores, to which the fit of the types adds up to 40.
constexpr int kNamedAfterField = 45;
constexpr int kOnHolder = 25;
constexpr int kInLibrary = 10;
constexpr int kByTellingName = 20;
constexpr int kMakesEntry = 30;
constexpr int kLeastScore = 50;

std::string_view last_name(std::string_view type) { return type.substr(type.find_last_of(".+") + 1); }

/// What names a library: "Quartz", "System.Diagnostics", "Microsoft.Extensions.Options".
std::string_view library_of(std::string_view type) {
  size_t end = type.find('.');
  const size_t more = type.starts_with("Microsoft.") ? 2 : type.starts_with("System.") ? 1 : 0;
  for (size_t part = 0; part < more && end != type.rfind('.'); ++part) end = type.find('.', end + 1);
  return type.substr(0, end);
}

/// An interface, its extension methods and its implementation share this: "ListenerManager".
std::string_view stem_of(std::string_view type) {
  std::string_view name = last_name(type);
  if (name.size() > 1 && name[0] == 'I' && name[1] >= 'A' && name[1] <= 'Z') name.remove_prefix(1);
  if (name.starts_with("Default")) name.remove_prefix(7);
  for (const std::string_view suffix : {"Extensions", "Impl"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name;
}

/// "onchange" for "_onChange", "listener" for "s_allListeners".
std::string word_of_field(std::string_view field) {
  std::string word = ascii_lowercase(field.substr(field.rfind('_') + 1));
  if (word.starts_with("all")) word.erase(0, 3);
  if (word.ends_with('s')) word.pop_back();
  return word;
}

class LibrarySiteFinder {
 public:
  LibrarySiteFinder(ProgramCode& code, const GrowthRoot& root)
      : code_(code), grown_(root, code), field_word_(word_of_field(root.field.name)) {
    // The steps before these say how the library's object is kept, and nothing of who fills it.
    constexpr ptrdiff_t kStepsAbove = 2;
    const auto is_holder = [&](const PathStep& step) {
      return root.field.empty() ? step.is_service() && contains(root.name, step.detail) : step.field == root.field;
    };
    const auto field = std::ranges::find_if(root.path, is_holder);
    for (auto step = field - std::min(kStepsAbove, field - root.path.begin()); step != root.path.end(); ++step) {
      const std::string type = without_arguments(step->field.empty() ? step->detail : step->field.declaring_type);
      if (!contains(type, ".") || library_of(type) == "System" || code.defines_type(type) ||
          type.starts_with("System.Collections."))
        continue;
      stems_.emplace(stem_of(type));
      stems_.emplace(stem_of(std::string_view(type).substr(0, type.find('+'))));
      libraries_.emplace(library_of(type));
    }
  }

  CodeSites find() {
    std::vector<SiteCandidate> found;
    for (const MethodId method :
         code_.users_of_references([&](const Member& callee) { return score_by_name(callee) > 0; })) {
      for (const FlowCall& call : code_.flow_of(method).calls) {
        const Member& callee = code_.member(method, call.callee);
        const SiteAction action = verb_of(callee) == Verb::Removes ? SiteAction::Removes : SiteAction::Adds;
        if (const int score = score_of(method, call); score >= kLeastScore)
          found.push_back({action, method, call.offset, &callee, score});
      }
    }
    return {.sites = rank_sites(code_, std::move(found)), .are_guessed = true};
  }

 private:
  int score_of(MethodId method, const FlowCall& call) const {
    const Member& callee = code_.member(method, call.callee);
    const MethodFlow& flow = code_.flow_of(method);
    const int by_name = score_by_name(callee);
    const bool makes_delegate =
        !call.arguments.empty() && flow.terms[call.arguments.back()].kind == Term::Kind::Function;
    if (by_name == 0 || makes_delegate) return 0;
    const int fit = grown_.fit_of(
        code_, method, std::span(call.arguments).subspan(callee.has_this && !call.arguments.empty() ? 1 : 0));
    if (verb_of(callee) != Verb::Unknown) return by_name + kByTellingName + fit;
    // `Resolve<T>()` and the like make a T.
    const bool makes_entry = callee.returns && grown_.weight_of(callee.generic_arguments) == GrownTypes::kLeadWeight;
    return by_name + (makes_entry ? kLeastScore : fit);
  }

  int score_by_name(const Member& callee) const {
    const bool is_setter = callee.name.starts_with("set_") && callee.name != "set_Item";
    if (is_setter || verb_of(callee) == Verb::Reads) return 0;
    if (code_.defines_type(callee.type) || callee.type.starts_with("System.Collections.Generic.")) return 0;
    const bool is_on_holder = stems_.contains(stem_of(callee.type));
    if (!is_on_holder && !libraries_.contains(library_of(callee.type))) return 0;
    constexpr size_t kShortestWord = 5;
    const bool is_named_after_field =
        field_word_.size() >= kShortestWord && contains(ascii_lowercase(callee.name), field_word_);
    const int made = callee.is_constructor()             ? grown_.weight_of(callee.type)
                     : callee.name.starts_with("Create") ? grown_.weight_of(callee.result)
                                                         : 0;
    return (is_on_holder ? kOnHolder : kInLibrary) + (is_named_after_field ? kNamedAfterField : 0) +
           (made > 0 ? kMakesEntry : 0);
  }

  ProgramCode& code_;
  GrownTypes grown_;
  std::string field_word_;
  std::set<std::string, std::less<>> stems_;
  std::set<std::string, std::less<>> libraries_;
};

}  // namespace

CodeSites find_library_sites(ProgramCode& code, const GrowthRoot& root) { return LibrarySiteFinder(code, root).find(); }

}  // namespace heaproot
