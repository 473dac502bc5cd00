#include "analysis/sets/sieve.h"

#include <fmt/core.h>

#include <ranges>

#include "base/text.h"

namespace heaproot {
namespace {

/// Values are grouped by all their text, and this much of it is kept to show.
constexpr size_t kLongestGroupValue = 1000;

/// Equal for equal values. Among a million long ones, two share a key by chance once in 37 million times.
std::string group_key(const std::optional<Value>& value) {
  if (!value) return {};
  const auto kind = static_cast<char>('a' + static_cast<int>(value->kind));
  if (value->kind == Value::Kind::Object) return kind + std::to_string(value->object);
  if (value->text.size() <= kLongestGroupValue) return kind + value->text;
  return '#' + std::to_string(std::hash<std::string>()(value->text));
}

}  // namespace

Result<Criteria> Criteria::parse(const std::vector<std::string>& where, const std::optional<std::string>& group_by) {
  Criteria criteria;
  for (const std::string& text : where) {
    HR_TRY(filter, parse_filter(text));
    criteria.filters.push_back(std::move(filter));
  }
  if (group_by) {
    HR_TRY(operand, parse_operand(*group_by));
    criteria.grouping = std::move(operand);
  }
  return criteria;
}

std::vector<const Operand*> Criteria::operands() const {
  std::vector<const Operand*> all;
  for (const Filter& filter : filters) {
    for (const Condition& condition : filter | std::views::join) all.push_back(&condition.operand);
  }
  if (grouping) all.push_back(&*grouping);
  return all;
}

Sieve::Sieve(const Criteria& criteria)
    : criteria_(&criteria), operands_(criteria.operands()), lacking_(operands_.size()) {
  for (const Filter& filter : criteria.filters) {
    for (const Condition& condition : filter | std::views::join) comparers_.emplace_back(condition);
  }
}

std::optional<Value> Sieve::value_of(const Read& read, size_t operand) {
  std::optional<Value> value = read(operand);
  lacking_[operand] += value ? 0 : 1;
  unreadable_ += value && value->kind == Value::Kind::Unreadable ? 1 : 0;
  const std::optional<size_t> prefix = operands_[operand]->prefix;
  return value && prefix ? prefix_of(std::move(*value), *prefix) : std::move(value);
}

bool Sieve::passes(const Read& read) {
  size_t next = 0;
  for (const Filter& filter : criteria_->filters) {
    bool any = false;
    for (const std::vector<Condition>& conditions : filter) {
      // Even those that decide nothing are tried, so that a misspelt name is never overlooked.
      bool all = true;
      for (const size_t end = next + conditions.size(); next < end; ++next) {
        const std::optional<Value> value = value_of(read, next);
        const Result<bool> holds = value ? comparers_[next].holds_for(*value) : false;
        if (!holds && failure_) failure_ = tl::unexpected(holds.error());
        all = all && holds.value_or(false);
      }
      any = any || all;
    }
    if (!any) return false;
  }
  return true;
}

void Sieve::tally(const Read& read, uint64_t member, uint64_t count, Bytes bytes) {
  if (!criteria_->grouping) return;
  std::optional<Value> value = value_of(read, operands_.size() - 1);
  const auto [known, fresh] = groups_.try_emplace(group_key(value));
  ValueGroup& group = known->second;
  if (fresh && value && value->text.size() > kLongestGroupValue) {
    value->text = prefix_of(*value, kLongestGroupValue / 4).text;
    value->cut = true;
  }
  if (fresh) group = {.value = std::move(value), .first = member};
  group.first = std::min(group.first, member);
  group.count += count;
  group.bytes += bytes;
}

void Sieve::merge(Sieve& other) {
  groups_.merge(other.groups_);
  for (const auto& [key, theirs] : other.groups_) {
    ValueGroup& own = groups_[key];
    if (theirs.first < own.first) own = {theirs.value, own.count, own.bytes, theirs.first};
    own.count += theirs.count;
    own.bytes += theirs.bytes;
  }
  if (failure_) failure_ = other.failure_;
  for (size_t operand = 0; operand < lacking_.size(); ++operand) lacking_[operand] += other.lacking_[operand];
  unreadable_ += other.unreadable_;
}

std::vector<ValueGroup> Sieve::take_groups() {
  std::vector<ValueGroup> groups;
  groups.reserve(groups_.size());
  for (auto& [key, group] : std::exchange(groups_, {})) groups.push_back(std::move(group));
  std::ranges::sort(groups, {},
                    [](const ValueGroup& group) { return std::tuple(~group.count, ~group.bytes, group.first); });
  return groups;
}

Warnings Sieve::warnings() const {
  Warnings found;
  for (size_t operand = 0; operand < comparers_.size(); ++operand) {
    if (lacking_[operand] == 0) continue;
    found.push_back({"field_missing",
                     fmt::format("{} of them lack {}, and so do not meet its condition",
                                 format_count(lacking_[operand]), operands_[operand]->text),
                     false});
  }
  if (unreadable_ > 0)
    found.push_back(
        {"unreadable_values", format_count(unreadable_, "value") + " could not be read from the input", true});
  return found;
}

}  // namespace heaproot
