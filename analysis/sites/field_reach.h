// Follows a field's value through the program: into locals, parameters and other fields, out of accessors, and on to
// what is got from it. It does not tell one caller of a method from another, so it finds too much rather than too
// little.
#pragma once

#include <map>
#include <set>

#include "analysis/sites/program_code.h"

namespace heaproot {

/// How many steps a value lies from the field: 0 is what the field holds, and 1 what a call or a member of that gives.
using Distance = uint8_t;
inline constexpr Distance kUnrelated = 4;

struct FieldKey {
  std::string_view type;
  /// As in the source.
  std::string name;

  auto operator<=>(const FieldKey&) const = default;
};

FieldKey key_of(const Member& field);

class FieldReach {
 public:
  /// Traces at most 2,000 methods.
  FieldReach(ProgramCode& code, FieldKey field);

  const FieldKey& field() const { return field_; }
  /// For each method that the value reaches, the distance of each term of its flow.
  const std::map<MethodId, std::vector<Distance>>& methods() const { return distances_; }
  /// Whether the method gets the value only from its callers.
  bool is_helper(MethodId method) const { return !direct_users_.contains(method) && parameters_.contains(method); }
  bool is_whole() const { return is_whole_; }

 private:
  void reach_field(const FieldKey& field, Distance distance);
  void reach_parameter(MethodId method, size_t index);
  void trace(MethodId method);
  Distance distance_of(MethodId method, const Term& term, const std::vector<Distance>& terms,
                       const std::map<uint32_t, Distance>& locals);
  Distance result_of(MethodId method, const FlowCall& call, const std::vector<Distance>& terms);
  void pass_on(MethodId method, const std::vector<Distance>& terms);
  void pass_to_lambdas(MethodId method, const FlowCall& call);

  ProgramCode& code_;
  FieldKey field_;
  /// The field itself, and those that its value is stored in.
  std::map<FieldKey, Distance> fields_;
  /// Those that get the value itself.
  std::map<MethodId, std::set<size_t>> parameters_;
  std::map<MethodId, Distance> results_;
  std::set<MethodId> direct_users_;
  std::set<MethodId> pending_;
  std::map<MethodId, std::vector<Distance>> distances_;
  bool is_whole_ = true;
};

}  // namespace heaproot
