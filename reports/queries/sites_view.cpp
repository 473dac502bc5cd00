#include "reports/queries/sites_view.h"

#include "reports/threads/stacks_view.h"

namespace heaproot {

Json sites_members(const std::optional<CodeSites>& sites) {
  const CodeSites found = sites.value_or(CodeSites());
  Json rows = Json::array();
  for (const CodeSite& site : found.sites) {
    Json& row = rows.emplace_back(Json{{"action", site.action == SiteAction::Adds ? "adds" : "removes"}});
    row.update(place_json(site.place));
    row["call"] = site.call.empty() ? Json() : Json(site.call);
  }
  return {{"sites", std::move(rows)},
          {"sites_basis", found.sites.empty() ? Json() : Json(found.are_guessed ? "library_calls" : "field_uses")},
          {"nothing_removes", found.nothing_removes},
          {"unread_assemblies", found.unread}};
}

}  // namespace heaproot
