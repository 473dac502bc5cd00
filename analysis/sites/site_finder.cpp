#include "analysis/sites/site_finder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/sites/field_sites.h"
#include "analysis/sites/library_sites.h"
#include "base/text.h"
#include "heapgraph/origin/own_places.h"

namespace heaproot {
namespace {

/// "in Shop.Cart.Add (Cart.cs:41) and 2 other places". Empty if there are none.
std::string places_text(const CodeSites& sites, SiteAction action) {
  const auto first = std::ranges::find(sites.sites, action, &CodeSite::action);
  if (first == sites.sites.end()) return {};
  const auto others = static_cast<uint64_t>(std::ranges::count(sites.sites, action, &CodeSite::action)) - 1;
  return fmt::format("{}in {}{}", sites.are_guessed ? fmt::format("by {} ", first->call) : "", place_text(first->place),
                     others > 0 ? " and " + format_count(others, "other place") : "");
}

}  // namespace

SiteFinder::SiteFinder(std::vector<AssemblyOrigin> assemblies, const Target* target, std::vector<std::string> binaries)
    : assemblies_(std::move(assemblies)),
      bundled_(target != nullptr ? target->bundled : nullptr),
      finder_(target != nullptr ? BinaryFinder(target->binary_folders(std::move(binaries)), file_system_root(*target))
                                : BinaryFinder(std::move(binaries))) {}

std::optional<CodeSites> SiteFinder::sites_of(const GrowthRoot& root) {
  if ((root.field.empty() && root.root_kind == RootKind::Stack) || root.shape->is_look_alike()) return std::nullopt;
  ProgramCode& code = code_ ? *code_ : code_.emplace(read_program_code(assemblies_, finder_));
  CodeSites found;
  if (root.in_application) found = find_field_sites(code, root);
  // The application may reach a library's object that it has a field for in other ways too.
  if (std::ranges::count(found.sites, SiteAction::Adds, &CodeSite::action) == 0 &&
      (!root.in_application || !root.container.empty())) {
    if (CodeSites calls = find_library_sites(code, root); !calls.sites.empty()) found = std::move(calls);
  }
  // Where no entries came, the same ones grew or were replaced.
  if (!root.entries.empty() && change_of(root.entries) <= 0) found.nothing_removes = false;
  found.unread = code.unread();
  return found;
}

std::optional<CodeSites> SiteFinder::sites_on(const RetentionPath& path, const TypeChange& type) {
  const auto holder = std::find_if(path.rbegin(), path.rend(),
                                   [](const PathStep& step) { return step.in_application && !step.field.empty(); });
  if (holder == path.rend()) return std::nullopt;
  const PathStep* beneath = holder == path.rbegin() ? nullptr : &*std::prev(holder);
  const bool is_container = beneath != nullptr && beneath->kind == StepKind::Content;
  const GrowthRoot root{.field = holder->field,
                        .in_application = true,
                        .path = path,
                        .shape = !is_container                        ? &shapes::kObjects
                                 : beneath->role == StepRole::Handler ? &shapes::kEvent
                                                                      : &shapes::kCollection,
                        .application_type = type,
                        .types = {type}};
  return sites_of(root);
}

std::string sites_sentence(const std::optional<CodeSites>& found) {
  if (!found) return {};
  const CodeSites& sites = *found;
  const std::string adds = places_text(sites, SiteAction::Adds);
  const std::string removes = places_text(sites, SiteAction::Removes);
  if (adds.empty() && removes.empty()) return {};
  std::vector<std::string> parts;
  if (!adds.empty()) parts.push_back((sites.are_guessed ? "probably fed " : "added ") + adds);
  if (!removes.empty()) parts.push_back((sites.are_guessed ? "probably undone " : "removed ") + removes);
  if (sites.nothing_removes) parts.emplace_back("nothing removes from it");
  return fmt::format("From the code: {}.", fmt::join(parts, "; "));
}

}  // namespace heaproot
