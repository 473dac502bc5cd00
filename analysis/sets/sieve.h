// Applies `--where` and `--group-by` to the members of a set, which may be objects or the items of a collection.
#pragma once

#include <functional>

#include "analysis/sets/comparison.h"
#include "analysis/values/field_walk.h"

namespace heaproot {

/// Members that have the same value.
struct ValueGroup {
  /// Nothing for those that lack the field.
  std::optional<Value> value;
  uint64_t count = 0;
  Bytes bytes = 0;
  /// The number of the first member.
  uint64_t first = 0;
};

struct Criteria {
  /// All of them must hold.
  std::vector<Filter> filters;
  std::optional<Operand> grouping;

  static Result<Criteria> parse(const std::vector<std::string>& where, const std::optional<std::string>& group_by);
  /// The conditions' in order, and then the grouping's.
  std::vector<const Operand*> operands() const;
};

/// One thread's part of the work.
class Sieve {
 public:
  /// Gives the value of one of `Criteria::operands` for the member at hand, or nothing if it lacks the field.
  using Read = std::function<std::optional<Value>(size_t operand)>;

  explicit Sieve(const Criteria& criteria);

  bool passes(const Read& read);
  /// Adds a member that has passed to its group, if there is a grouping.
  void tally(const Read& read, uint64_t member, uint64_t count, Bytes bytes);

  /// Takes over what another thread has found.
  void merge(Sieve& other);
  /// Fails if a comparison did.
  Status check() const { return failure_; }
  /// The one with the most members first.
  std::vector<ValueGroup> take_groups();
  /// Of members that could not be judged.
  Warnings warnings() const;

 private:
  std::optional<Value> value_of(const Read& read, size_t operand);

  const Criteria* criteria_;
  std::vector<const Operand*> operands_;
  std::vector<Comparer> comparers_;
  std::unordered_map<std::string, ValueGroup> groups_;
  Status failure_;
  /// By operand.
  std::vector<uint64_t> lacking_;
  uint64_t unreadable_ = 0;
};

}  // namespace heaproot
