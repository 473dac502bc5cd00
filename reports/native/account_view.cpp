#include "reports/native/account_view.h"

#include <fmt/format.h>

#include "analysis/native/memory_notes.h"

namespace heaproot {
namespace {

constexpr size_t kGroupsInJson = 20;
constexpr size_t kCausesInLine = 3;
/// A cause with under a twentieth of the largest one's bytes, or under this many, goes under "other".
constexpr int64_t kMinorCauseOneIn = 20;
constexpr Bytes kMinorPartOneIn = 50;
constexpr int64_t kSmallestCauseInLine = 100'000;

constexpr std::array<std::string_view, kMemoryPartCount> kPartTexts = {
    "live objects", "garbage",     "GC, free", "GC's tables", "malloc, in use",
    "malloc, free", "loaded code", "stacks",   "images",      "other"};

/// Nothing if the accounts count in different ways.
std::optional<MemoryBasis> basis_of(const MemoryGrowth& memory) {
  const MemoryBasis last = memory.accounts.back().basis;
  const bool all_same = std::ranges::count(memory.accounts, last, &MemoryAccount::basis) == std::ssize(memory.accounts);
  return all_same ? std::optional(last) : std::nullopt;
}

std::string_view basis_name(std::optional<MemoryBasis> basis) {
  if (!basis) return "mixed";
  return basis == MemoryBasis::Resident ? "resident" : basis == MemoryBasis::Committed ? "committed" : "in_dump";
}

Json or_null(std::optional<Bytes> bytes) { return bytes ? Json(*bytes) : Json(); }

class AccountWriter {
 public:
  explicit AccountWriter(const MemoryGrowth& memory) : memory_(memory), last_(memory.accounts.back()) {}

  Json write() const {
    Json json = {{"cause", cause_name(memory_.cause)}, {"basis", basis_name(basis_of(memory_))}};
    put(json, "bytes", &MemoryAccount::total);
    json.update(
        {{"series", memory_.series_of(&MemoryAccount::total)},
         {"limit_bytes", or_null(last_.limit)},
         {"swapped_bytes", last_.basis == MemoryBasis::Resident ? Json(last_.swapped) : Json()},
         {"parts", parts()},
         {"causes", causes()},
         {"gc",
          {{"server", last_.server_gc}, {"heaps", last_.gc_heaps}, {"hard_limit_bytes", or_null(last_.gc_hard_limit)}}},
         {"malloc", malloc()},
         {"awaiting_finalizers", groups(memory_.awaiting_finalizers, true)},
         {"lost", groups(memory_.lost, true)}});
    put(json["threads"], "count", [](const MemoryAccount& account) { return total_count(account.threads); });
    json["threads"]["groups"] = groups(memory_.threads, true);
    put(json["assemblies"], "count", &MemoryAccount::assemblies);
    json["assemblies"]["generated"] = groups(memory_.assemblies, false);
    json["assemblies"]["methods"] = groups(memory_.methods, false);
    return json;
  }

 private:
  /// The last figure, and with several accounts its change.
  void put_ends(Json& json, const std::string& key, BeforeAfter ends) const {
    json[key] = ends[1];
    if (!memory_.is_single()) json[key + "_delta"] = change_of(ends);
  }

  template <typename Figure>
  void put(Json& json, const std::string& key, Figure figure) const {
    put_ends(json, key, {std::invoke(figure, memory_.accounts.front()), std::invoke(figure, last_)});
  }

  Json parts() const {
    Json rows = Json::array();
    for (size_t part = 0; part < kMemoryPartCount; ++part) {
      const auto figure = [&](const MemoryAccount& account) { return account.parts[part]; };
      Json& row = rows.emplace_back(Json{{"name", part_name(static_cast<MemoryPart>(part))}});
      put(row, "bytes", figure);
      if (!memory_.is_single()) row["series"] = memory_.series_of(figure);
    }
    return rows;
  }

  Json causes() const {
    Json rows = Json::array();
    for (const CauseShare& share : memory_.shares) {
      const MemoryNote note = share.is_notable ? note_on(memory_, share.cause) : MemoryNote();
      rows.push_back({{"name", cause_name(share.cause)},
                      {memory_.is_single() ? "bytes" : "bytes_delta", share.bytes},
                      {"evidence", note.evidence},
                      {"advice", note.advice.empty() ? Json() : Json(note.advice)}});
    }
    return rows;
  }

  Json malloc() const {
    const MallocAccount& figures = last_.malloc;
    Json json = {{"allocator", figures.allocator}, {"blocks_read", memory_.knows_blocks()}};
    if (!memory_.knows_blocks()) return json;
    for (const auto& [key, member] : {std::pair("used_bytes", &MallocAccount::used),
                                      {"free_bytes", &MallocAccount::free},
                                      {"trimmable_bytes", &MallocAccount::trimmable},
                                      {"unreadable_bytes", &MallocAccount::unreadable},
                                      {"held_bytes", &MallocAccount::held},
                                      {"awaiting_finalizers_bytes", &MallocAccount::awaiting_finalizers},
                                      {"lost_bytes", &MallocAccount::lost},
                                      {"blocks", &MallocAccount::blocks}})
      put_ends(json, key, {memory_.accounts.front().malloc.*member, figures.*member});
    json.update({{"arenas", figures.arenas}, {"damaged_arenas", figures.damaged_arenas}});
    return json;
  }

  static Json describe(const NamedCount& group) { return {{"name", group.name}}; }
  static Json describe(const LostBlocks& group) {
    return {{"block_size", group.block_size},
            {"library", group.library.empty() ? Json() : Json(group.library)},
            {"symbol", group.symbol.empty() ? Json() : Json(group.symbol)},
            {"kept_by_library", group.is_kept}};
  }

  template <typename Group>
  Json groups(const std::vector<GroupChange<Group>>& changes, bool with_bytes) const {
    Json rows = Json::array();
    for (const GroupChange<Group>& change : std::span(changes).first(std::min(changes.size(), kGroupsInJson))) {
      Json& row = rows.emplace_back(describe(change.group));
      put_ends(row, "count", change.count);
      if (with_bytes) put_ends(row, "bytes", change.bytes);
    }
    return rows;
  }

  const MemoryGrowth& memory_;
  const MemoryAccount& last_;
};

}  // namespace

std::string_view part_text(MemoryPart part) { return kPartTexts[static_cast<size_t>(part)]; }

Json memory_json(const std::optional<MemoryGrowth>& memory) { return memory ? AccountWriter(*memory).write() : Json(); }

std::string process_line(const MemoryGrowth& memory) {
  const MemoryAccount& last = memory.accounts.back();
  const auto size = [&](int64_t bytes) {
    return memory.is_single() && bytes >= 0 ? format_bytes(static_cast<Bytes>(bytes)) : format_bytes_change(bytes);
  };
  const int64_t total = memory.change_in(&MemoryAccount::total);
  std::vector<CauseShare> shares = memory.shares;
  std::ranges::stable_sort(shares, std::greater(), [&](const CauseShare& share) {
    return std::pair(share.cause == memory.cause, std::abs(share.bytes));
  });
  const int64_t least = std::max(kSmallestCauseInLine, std::abs(shares.front().bytes) / kMinorCauseOneIn);

  std::vector<std::string> parts;
  int64_t rest = total;
  const auto add = [&](std::string_view what, int64_t bytes) {
    if (std::abs(bytes) < least) return;
    parts.push_back(fmt::format("{}, {}", what, size(bytes)));
    rest -= bytes;
  };
  for (const CauseShare& share : std::span(shares).first(kCausesInLine)) {
    if (share.is_notable || share.cause != MemoryCause::Unknown) add(cause_text(share.cause), share.bytes);
  }
  add("images", memory.change_in([](const MemoryAccount& account) { return account[MemoryPart::Images]; }));
  add(last.swapped > 0 ? "swapped out or never written" : "never written, so not resident", -memory.unwritten);
  if (!parts.empty() && rest != 0) parts.push_back("other, " + size(rest));

  std::string line = "Process  " + format_bytes(memory.accounts.front().total());
  if (!memory.is_single()) line += " -> " + format_bytes(last.total());
  if (basis_of(memory) == MemoryBasis::Committed) line += " committed";
  if (basis_of(memory) == MemoryBasis::InDump) line += memory.is_single() ? " in the dump" : " in the dumps";
  if (last.limit) line += ", of a limit of " + format_bytes(*last.limit);
  if (!memory.is_single()) line += "   " + format_bytes_change(total);
  return parts.empty() ? line : fmt::format("{}: {}", line, fmt::join(parts, "; "));
}

std::string account_remark(const MemoryGrowth& memory) {
  const std::optional<MemoryBasis> basis = basis_of(memory);
  std::vector<std::string> sentences;
  if (!basis)
    sentences.emplace_back("Some inputs count resident pages and some cannot, so their sizes differ for that too.");
  if (basis == MemoryBasis::InDump)
    sentences.emplace_back("A dump does not say which pages were resident, nor the container's limit.");
  const auto unread =
      std::ranges::find_if(memory.accounts, [](const auto& account) { return !account.malloc.blocks_read; });
  if (unread != memory.accounts.end())
    sentences.push_back(fmt::format("The allocator's blocks ({}) were not read, so native memory has no owners.",
                                    unread->malloc.allocator));
  return fmt::to_string(fmt::join(sentences, " "));
}

ItemList memory_items(const MemoryGrowth& memory) {
  ItemList list{.numbered = false};
  for (MemoryNote& note : memory_notes(memory)) {
    Item& item = list.items.emplace_back(Item{format_bytes_change(note.bytes), std::string(cause_text(note.cause))});
    item.details = std::move(note.evidence);
    item.fix = std::move(note.advice);
  }
  return list;
}

Table parts_table(const MemoryGrowth& memory) {
  using enum Table::Content;
  const MemoryAccount& account = memory.accounts.back();
  const MallocAccount& malloc = account.malloc;
  std::map<MemoryPart, std::string> remarks = {
      {MemoryPart::MallocUsed, malloc.allocator + ", with what is free"},
      {MemoryPart::LoadedCode, format_count(account.assemblies, "assembly", "assemblies")},
      {MemoryPart::Stacks, format_count(total_count(account.threads), "thread")}};
  if (malloc.blocks_read) {
    remarks[MemoryPart::MallocUsed] =
        fmt::format("{}; objects hold {}", format_count(malloc.blocks, "block"), format_bytes(malloc.held));
    remarks[MemoryPart::MallocFree] = "malloc_trim would return " + format_bytes(malloc.trimmable);
  }
  Table table{{{"Process", Text}, {"Size"}, {"", Text}}};
  Bytes rest = account.total();
  for (size_t index = 0; index < static_cast<size_t>(MemoryPart::Other); ++index) {
    const auto part = static_cast<MemoryPart>(index);
    if (account[part] * kMinorPartOneIn <= account.total()) continue;
    table.rows.push_back({std::string(part_text(part)), format_bytes(account[part]), remarks[part]});
    rest -= account[part];
  }
  table.add_sum({"the rest", format_bytes(rest), ""});
  return table;
}

}  // namespace heaproot
