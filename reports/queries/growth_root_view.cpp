#include "reports/queries/growth_root_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/sites/site_finder.h"
#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"
#include "reports/jumps.h"
#include "reports/path_text.h"
#include "reports/queries/sites_view.h"

namespace heaproot {
namespace {

constexpr size_t kTypesInText = 4;
constexpr size_t kOwnersInText = 4;
/// A type with under a fiftieth of the change is not worth its room on the line.
constexpr int64_t kMinorTypeOneIn = 50;
/// A cut that frees under half of the growth is not the whole fix.
constexpr int64_t kLittleFreedOneIn = 2;

Json type_json(const TypeChange& type, bool knows_native) {
  return {{"name", type.name},
          {"source_name", type.source_name},
          {"objects_delta", type.objects},
          {"bytes_delta", type.bytes},
          {"native_bytes_delta", knows_native ? Json(type.native) : Json()}};
}

/// The application's type first, then those that matter by size.
std::string holdings(const GrowthRoot& root) {
  std::vector<const TypeChange*> chosen;
  for (const TypeChange& type : root.types) {
    const bool is_lead = root.application_type && type.source_name == root.application_type->source_name;
    if (is_lead || std::abs(type.bytes + type.native) * kMinorTypeOneIn >= std::abs(root.change()))
      chosen.insert(is_lead ? chosen.begin() : chosen.end(), &type);
  }
  std::vector<std::string> parts;
  for (const TypeChange* type : std::span(chosen).first(std::min(chosen.size(), kTypesInText))) {
    const bool is_lead = root.application_type && type->source_name == root.application_type->source_name;
    const std::string name = is_lead ? type->source_name : short_type_name(type->source_name);
    parts.push_back(type->objects != 0
                        ? fmt::format("{} {}", format_count_change(type->objects), name)
                        : fmt::format("{} of {}", format_bytes_change(type->bytes + type->native), name));
  }
  return parts.empty() ? "" : fmt::format("holds {}", fmt::join(parts, ", "));
}

std::string cut_sentence(const GrowthRoot& root) {
  const Cut& cut = *root.cut;
  const std::string freed = (root.error_bytes ? "about " : "") + format_bytes(cut.freed.weight());
  const std::string what = cut.is_own_field ? "it" : fmt::to_string(fmt::join(cut.fields, " and "));
  if (static_cast<int64_t>(cut.freed.weight()) * kLittleFreedOneIn >= root.change())
    return fmt::format("Clearing {} frees {}{}.", what, freed,
                       root.is_mostly_native() ? ", if the native memory is released too" : "");
  return fmt::format("Clearing {} frees only {}: other fields hold the rest.", what, freed);
}

}  // namespace

std::string format_series(const Series& series, std::string (*format)(uint64_t)) {
  std::vector<std::string> values;
  std::ranges::transform(series, std::back_inserter(values), format);
  return fmt::to_string(fmt::join(values, " -> "));
}

Json growth_root_json(const GrowthRoot& root) {
  Json owners = Json::array();
  Json owner_paths = Json::array();
  for (const Owner& owner : root.owners) {
    owners.push_back(owner.name);
    owner_paths.push_back(labels_of(owner.path));
  }
  Json types = Json::array();
  for (const TypeChange& type : std::span(root.types).first(std::min(root.types.size(), kTypesInJson)))
    types.push_back(type_json(type, !root.native.empty()));
  const bool counted = !root.entries.empty();
  Json json = {{"name", root.name},
               {"signature", root.signature},
               {"field", root.field.empty() ? Json() : Json(root.field.full())},
               {"container", root.container.empty() ? Json() : Json(root.container.full())},
               {"root_kind", root_kind_name(root.root_kind)},
               {"conservative", root.tier == RootTier::Conservative},
               {"path", labels_of(root.path)},
               {"route", route_labels(root.path)},
               {"owners", std::move(owners)},
               {"owner_paths", std::move(owner_paths)},
               {"shape", root.shape->code},
               {"application_type", root.application_type ? Json(root.application_type->source_name) : Json()},
               {"bytes_delta", change_of(root.bytes)},
               {"native_bytes_delta", root.native.empty() ? Json() : Json(root.native_change())},
               {"objects_delta", change_of(root.objects)},
               {"estimated", root.error_bytes.has_value()},
               {"error_bytes", root.error_bytes.value_or(0)},
               {"entries_before", counted ? Json(root.entries.front()) : Json()},
               {"entries_after", counted ? Json(root.entries.back()) : Json()},
               {"capacity", root.capacity ? Json(root.capacity->slots) : Json()},
               {"series", root.bytes},
               {"native_series", root.native.empty() ? Json() : Json(root.native)},
               {"objects_series", root.objects},
               {"entries_series", counted ? Json(root.entries) : Json()},
               {"trend", trend_name(root.trend)},
               {"growth_since_restart", root.growth_since_restart ? Json(*root.growth_since_restart) : Json()},
               {"types", std::move(types)},
               {"advice", root.advice().empty() && root.growth() <= 0 ? Json() : Json(root.advice())},
               {"cut", root.cut ? Json(root.cut->fields) : Json()},
               {"freed_bytes", root.cut ? Json(root.cut->freed.managed) : Json()},
               {"freed_native_bytes", root.cut && !root.native.empty() ? Json(root.cut->freed.native) : Json()}};
  json.update(sites_members(root.sites));
  return json;
}

Jumps growth_root_jumps(const GrowthRoot& root) {
  std::string type = root.types.empty() ? "" : root.types.front().source_name;
  if (root.application_type && root.application_type->objects > 0) type = root.application_type->source_name;
  return holder_jumps(root.field.empty() ? holder_pattern({root.path.front()}) : root.field.full(), type,
                      !root.entries.empty(), root.cut ? root.cut->fields : std::vector<std::string>());
}

Item growth_root_item(const GrowthRoot& root, int64_t all_growth, const ViewOptions& options,
                      std::span<const std::string> more) {
  const int64_t change = root.growth();
  Item item{(root.error_bytes ? "~" : "") + format_bytes_change(change), root.name, std::string(root.shape->noun)};
  if (all_growth > 0)
    item.figures += fmt::format(" {:>4}", format_share(static_cast<double>(change), static_cast<double>(all_growth)));
  if (!root.entries.empty()) {
    item.note += fmt::format(", {} -> {}", format_count(root.entries.front()),
                             format_count(root.entries.back(), root.shape->entry, root.shape->entries));
    if (root.containers > 1) item.note += fmt::format(" in {} of them", format_count(root.containers));
  }
  if (root.capacity)
    item.note += fmt::format(" of {}, about {} when full", format_count(root.capacity->slots),
                             format_bytes(root.capacity->bytes_when_full));
  if (std::abs(root.native_change()) * kMinorTypeOneIn > std::abs(root.change()))
    item.note += fmt::format("; {} of it native, by inference",
                             format_bytes(static_cast<Bytes>(std::abs(root.native_change()))));
  if (root.shape->is_look_alike()) item.note += ": " + std::string(root.shape->advice);
  if (root.bytes.back() > 0) item.jumps = growth_root_jumps(root);
  if (change < 0 || root.shape->is_look_alike()) return item;

  item.path = shown_path(root.path, options);
  item.finding = holdings(root);
  if (root.error_bytes) item.details.push_back("estimated from a sample, to within " + format_bytes(*root.error_bytes));
  for (const Owner& owner : std::span(root.owners).first(std::min(root.owners.size(), kOwnersInText))) {
    item.details.push_back("also held by " + owner.name);
    item.other_paths.push_back(shown_path(owner.path, options));
  }
  if (root.owners.size() > kOwnersInText)
    item.details.push_back("and by " + format_count(root.owners.size() - kOwnersInText, "other"));
  if (root.trend != Trend::Unknown)
    item.details.push_back(fmt::format("{}: {}", trend_name(root.trend), format_series(root.weight(), format_bytes)));
  if (root.growth_since_restart)
    item.details.emplace_back(
        "It lost its growth at once, as when its owner is replaced. The figure is what it has gained since.");
  if (root.tier == RootTier::Conservative && root.field.empty())
    item.details.emplace_back("Only a word on a stack holds this: a local variable, or a stale value.");
  if (std::string sites = sites_sentence(root.sites); !sites.empty()) item.details.push_back(std::move(sites));
  item.details.insert(item.details.end(), more.begin(), more.end());
  if (root.cut && root.shape != &shapes::kInFlight) item.details.push_back(cut_sentence(root));
  item.fix = root.advice();
  return item;
}

}  // namespace heaproot
