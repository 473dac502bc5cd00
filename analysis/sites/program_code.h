// The IL of the application's assemblies, with an index from each field and method to the methods that use it.
// Only those that a question leads to are then traced.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "dumpreader/code/assembly_file.h"
#include "dumpreader/code/method_flow.h"
#include "dumpreader/stacks/thread_states.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

struct MethodId {
  uint32_t assembly = 0;
  uint32_t row = 0;

  auto operator<=>(const MethodId&) const = default;
};

/// A method whose IL has that token of its own assembly, or an instantiation of it.
struct MemberUse {
  MethodId user;
  Token token = 0;
};

class ProgramCode {
 public:
  /// `is_same_build` is false if the heap does not say which build it ran. Costs a pass over all IL.
  void add(std::string name, AssemblyFile file, bool is_same_build);
  void add_unread(std::string name) { unread_.push_back(std::move(name)); }
  void add_doubt() { has_doubts_ = true; }

  const std::vector<std::string>& unread() const { return unread_; }
  bool is_empty() const { return assemblies_.empty(); }
  /// Whether every assembly was read, is known to be the right build, and has no damaged method.
  bool is_whole() const { return unread_.empty() && !has_doubts_; }
  bool defines_type(std::string_view name) const { return types_.contains(name); }

  const Member& member(MethodId user, Token token);
  const Member& member_of(MethodId method) { return member(method, make_token(Metadata::kMethodDef, method.row)); }
  const MethodFlow& flow_of(MethodId method);
  CodePlace place_of(MethodId method, uint32_t il_offset);

  /// Of all members with that name, in every assembly.
  std::vector<MemberUse> uses_of(std::string_view name) const;
  /// The methods that use any member of which `chosen` holds, among those that other assemblies define.
  std::set<MethodId> users_of_references(const std::function<bool(const Member&)>& chosen);
  /// The methods that were read and that a call may run, overrides and implementations included.
  std::vector<MethodId> targets_of(MethodId caller, Token callee);
  /// The methods that call it or make a delegate of it.
  std::set<MethodId> callers_of(MethodId method);
  bool is_virtual(MethodId method) const;

 private:
  struct ReadAssembly {
    ReadAssembly(std::string given_name, AssemblyFile given_file)
        : name(std::move(given_name)), file(std::move(given_file)), members(file.metadata()) {}

    std::string name;
    AssemblyFile file;
    Members members;
    std::unordered_multimap<std::string_view, Token> tokens_by_name;
    /// A token and the row of a method that has it. Sorted.
    std::vector<std::pair<Token, uint32_t>> uses;
  };

  void index_uses(ReadAssembly& assembly);
  bool may_run(const Member& callee, MethodId method);

  /// A deque, since `members` refers to `file`.
  std::deque<ReadAssembly> assemblies_;
  std::vector<std::string> unread_;
  bool has_doubts_ = false;
  std::unordered_set<std::string_view> types_;
  std::map<MethodId, MethodFlow> flows_;
  std::map<std::pair<uint32_t, Token>, std::vector<MethodId>> targets_;
};

/// Reads the application's assemblies, and the libraries that can see them. `finder` must outlive the result.
ProgramCode read_program_code(std::span<const AssemblyOrigin> assemblies, BinaryFinder& finder);

}  // namespace heaproot
