#include "reports/triage/findings_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/page.h"
#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/jumps.h"
#include "reports/path_text.h"
#include "reports/queries/growth_root_view.h"
#include "reports/queries/sites_view.h"
#include "reports/threads/stacks_view.h"

namespace heaproot {
namespace {

constexpr std::array<const char*, 3> kSeverityNames = {"critical", "warning", "info"};
constexpr std::array<const char*, 3> kConfidenceNames = {"certain", "likely", "possible"};

Json address_or_null(const std::optional<Address>& address) {
  return address ? Json(format_address(*address)) : Json();
}

Json details_json(std::monostate /*none*/) { return Json::object(); }

Json details_json(const SuspectDetails& details) {
  const GrowthRoot& root = details.root;
  Json owners = Json::array();
  for (const Owner& owner : root.owners) owners.push_back(owner.name);
  Json json = {{"field", root.field.empty() ? Json() : Json(root.field.full())},
               {"root_kind", root_kind_name(root.root_kind)},
               {"conservative", root.tier == RootTier::Conservative},
               {"owners", std::move(owners)},
               {"shape", root.shape->code},
               {"application_type", root.application_type ? Json(root.application_type->source_name) : Json()}};
  if (root.cut) {
    json["cut"] = root.cut->fields;
    json["freed_bytes"] = root.cut->freed.managed;
  }
  json["native_bytes"] = root.native.empty() ? Json() : Json(root.native.back());
  json.update(sites_members(root.sites));
  if (details.retention) {
    json["retained"] = details.retention->retained;
    json["address"] = address_or_null(details.retention->largest);
  }
  return json;
}

Json details_json(const ExceptionDetails& details) {
  return {{"chain", details.example.types},
          {"live", details.live},
          {"address", address_or_null(details.example.address)},
          {"frames", places_json(details.example.trace)}};
}

Json details_json(const CrashDetails& details) {
  return {{"exception", crash_exception_json(details)}, {"frames", places_json(details.frames)}};
}

Json details_json(const HangDetails& details) {
  Json threads = Json::array();
  for (const auto& [id, place] : details.threads) {
    Json& thread = threads.emplace_back(Json{{"thread", id}});
    thread.update(place ? place_json(*place) : Json{{"method", nullptr}, {"file", nullptr}, {"line", nullptr}});
  }
  Json json = {{"threads", std::move(threads)}};
  if (details.queue_length) json["queue_length"] = *details.queue_length;
  if (details.workers) json["workers"] = *details.workers;
  return json;
}

Json details_json(const AwaiterDetails& details) { return {{"awaiters", details.awaiters}}; }

Json finding_json(const Finding& finding) {
  Json types = Json::array();
  for (const HeldType& type : finding.types)
    types.push_back(
        {{"name", type.name}, {"source_name", type.source_name}, {"count", type.count}, {"bytes", type.bytes}});
  Json json = {{"code", finding_code_name(finding.code)},
               {"severity", kSeverityNames[static_cast<size_t>(finding.severity)]},
               {"confidence", kConfidenceNames[static_cast<size_t>(finding.confidence)]},
               {"subject", finding.subject},
               {"message", finding.message},
               {"bytes", finding.bytes},
               {"count", finding.count},
               {"path", labels_of(finding.path)},
               {"route", route_labels(finding.path)},
               {"evidence", finding.evidence},
               {"advice", finding.advice},
               {"types", std::move(types)}};
  json.update(std::visit([](const auto& details) { return details_json(details); }, finding.details));
  return json;
}

Jumps finding_jumps(const Finding& finding) {
  if (const auto* suspect = std::get_if<SuspectDetails>(&finding.details)) return growth_root_jumps(suspect->root);
  if (const auto* hang = std::get_if<HangDetails>(&finding.details)) {
    constexpr size_t kMostThreads = 4;
    Jumps jumps = {{"Threads", {"threads"}}};
    for (const HangDetails::Thread& thread : Page{.limit = kMostThreads}.of(hang->threads))
      jumps.push_back(thread_jump(thread.id));
    return jumps;
  }
  if (const auto* crash = std::get_if<CrashDetails>(&finding.details)) {
    Jumps jumps = crash->exception && crash->exception->address ? address_jumps(*crash->exception->address) : Jumps();
    jumps.push_back({"Threads", {"threads"}});
    return jumps;
  }
  const bool ends_in_type = !finding.path.empty() && finding.path.back().kind == StepKind::Type;
  return holder_jumps(holder_pattern(finding.path), ends_in_type ? finding.path.back().detail : "", false);
}

std::string finding_words(const Finding& finding) {
  std::string words(finding_code_name(finding.code));
  std::ranges::replace(words, '_', ' ');
  if (finding.code == FindingCode::LookAlike) words = "looks like a leak, but is none";
  if (finding.code == FindingCode::GcReserve) words = "the GC's reserve";
  if (finding.code == FindingCode::NativeLost) words = "native memory that no object holds";
  if (finding.code == FindingCode::StuckAsync) words = "async methods that are stuck";
  words.front() = static_cast<char>(std::toupper(words.front()));
  constexpr std::array<const char*, 3> kHowSure = {"The input shows this", "Sound programs rarely look like this",
                                                   "It may also be meant so"};
  return fmt::format("{}. {}.", words, kHowSure[static_cast<size_t>(finding.confidence)]);
}

Item finding_item(const Finding& finding, const ViewOptions& options) {
  return {.figures = fmt::format("{:<8} {:>8}", kSeverityNames[static_cast<size_t>(finding.severity)],
                                 finding.bytes > 0 ? format_bytes(finding.bytes + finding.native) : ""),
          .name = finding.subject,
          .note = fmt::format("{}, {}", finding_code_name(finding.code),
                              kConfidenceNames[static_cast<size_t>(finding.confidence)]),
          .path = shown_path(finding.path, options),
          .details = finding.evidence,
          .finding = finding.message,
          .fix = finding.advice,
          .note_in_words = finding_words(finding),
          .jumps = finding_jumps(finding)};
}

}  // namespace

std::string_view finding_code_name(FindingCode code) {
  switch (code) {
    case FindingCode::Crash: return "crash";
    case FindingCode::Deadlock: return "deadlock";
    case FindingCode::LockConvoy: return "lock_convoy";
    case FindingCode::ThreadPoolStarvation: return "thread_pool_starvation";
    case FindingCode::NativeMemory: return "native_memory";
    case FindingCode::ManyThreads: return "many_threads";
    case FindingCode::AwaitingFinalizers: return "awaiting_finalizers";
    case FindingCode::NativeLost: return "native_lost";
    case FindingCode::MallocRetention: return "malloc_retention";
    case FindingCode::GcReserve: return "gc_reserve";
    case FindingCode::GeneratedCode: return "generated_code";
    case FindingCode::LeakSuspect: return "leak_suspect";
    case FindingCode::LookAlike: return "look_alike";
    case FindingCode::UncollectedGarbage: return "uncollected_garbage";
    case FindingCode::Fragmentation: return "fragmentation";
    case FindingCode::Pinning: return "pinning";
    case FindingCode::DuplicateStrings: return "duplicate_strings";
    case FindingCode::SparseCollections: return "sparse_collections";
    case FindingCode::OversizedArrays: return "oversized_arrays";
    case FindingCode::FinalizerBacklog: return "finalizer_backlog";
    case FindingCode::ManySubscribers: return "many_subscribers";
    case FindingCode::ManyTimers: return "many_timers";
    case FindingCode::StuckAsync: return "stuck_async";
    case FindingCode::DisposedObjects: return "disposed_objects";
    case FindingCode::LoadContexts: return "load_contexts";
    case FindingCode::Exceptions: return "exceptions";
  }
  return {};
}

Json findings_json(std::span<const Finding> findings, std::span<const Annotation> annotations) {
  Json rows = Json::array();
  for (size_t rank = 0; rank < findings.size(); ++rank) {
    Json row = finding_json(findings[rank]);
    if (rank < annotations.size() && annotations[rank].members.is_object()) row.update(annotations[rank].members);
    rows.push_back(std::move(row));
  }
  return rows;
}

ItemList findings_list(std::span<const Finding> findings, const ViewOptions& options,
                       std::span<const Annotation> annotations) {
  struct Entry {
    const Finding* first;
    Item item;
    std::vector<std::string> annotation_lines;
  };
  std::vector<Entry> entries;
  for (size_t rank = 0; rank < findings.size(); ++rank) {
    const Finding& finding = findings[rank];
    const auto same = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.first->subject == finding.subject && entry.first->advice == finding.advice;
    });
    if (same == entries.end()) {
      entries.push_back({&finding, finding_item(finding, options)});
    } else {
      same->item.details.push_back(finding.message);
    }
    if (rank >= annotations.size()) continue;
    // The lines are about the subject, so they go to its first item that has none yet.
    const auto annotated = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.first->subject == finding.subject && entry.annotation_lines.empty();
    });
    if (annotated != entries.end()) annotated->annotation_lines = annotations[rank].lines;
  }
  ItemList list;
  for (auto& [first, item, lines] : entries) {
    item.details.insert(item.details.end(), lines.begin(), lines.end());
    list.items.push_back(std::move(item));
  }
  return list;
}

Json crash_exception_json(const CrashDetails& details) {
  if (!details.exception) return nullptr;
  const auto& [types, address, trace] = *details.exception;
  return {
      {"type", types.front()}, {"chain", types}, {"address", address_or_null(address)}, {"frames", places_json(trace)}};
}

}  // namespace heaproot
