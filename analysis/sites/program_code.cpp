#include "analysis/sites/program_code.h"

#include <algorithm>

#include "base/text.h"
#include "dumpreader/stacks/code_places.h"

namespace heaproot {
namespace {

bool refers_to_member(IlEffect effect) {
  using enum IlEffect;
  return effect == LoadField || effect == LoadFieldAddress || effect == StoreField || effect == LoadFunction ||
         effect == LoadToken || effect == Call || effect == New;
}

/// 0 for a method without IL.
uint32_t body_of(const Metadata& metadata, uint32_t row) {
  constexpr uint32_t kCodeType = 3;
  const bool is_il = (metadata.cell(Metadata::kMethodDef, row, 1).value_or(0) & kCodeType) == 0;
  return is_il ? metadata.cell(Metadata::kMethodDef, row, 0).value_or(0) : 0;
}

/// An explicit implementation has its interface before its name.
std::string_view plain_name(std::string_view name) {
  return name.starts_with('.') ? name : name.substr(name.rfind('.') + 1);
}

/// The same for a member and for what the source calls it: "Items" for "<Items>k__BackingField".
std::string_view index_name(std::string_view name) {
  const size_t end = name.find('>');
  const bool is_decorated_field = name.starts_with('<') && end != std::string_view::npos && end > 1 &&
                                  !contains(name, ">b__") && !contains(name, ">g__");
  return is_decorated_field ? name.substr(1, end - 1) : plain_name(name);
}

/// The application's own, and those that were built against any of these.
std::set<std::string_view> names_that_see_application(std::span<const AssemblyOrigin> assemblies) {
  std::set<std::string_view> names;
  const auto is_listed = [&](const std::string& name) { return names.contains(name); };
  for (size_t before = SIZE_MAX; std::exchange(before, names.size()) != names.size();) {
    for (const AssemblyOrigin& assembly : assemblies) {
      if (assembly.origin == Origin::Application || std::ranges::any_of(assembly.references, is_listed))
        names.insert(assembly.name);
    }
  }
  return names;
}

}  // namespace

void ProgramCode::add(std::string name, AssemblyFile file, bool is_same_build) {
  if (!is_same_build) has_doubts_ = true;
  ReadAssembly& assembly = assemblies_.emplace_back(std::move(name), std::move(file));
  const Metadata& metadata = assembly.file.metadata();
  for (uint32_t row = 1; row <= row_of(metadata.row_counts()[Metadata::kTypeDef]); ++row)
    types_.insert(assembly.members.type_name(make_token(Metadata::kTypeDef, row)));
  types_.erase("");
  for (const Metadata::Table table : {Metadata::kField, Metadata::kMethodDef, Metadata::kMemberRef}) {
    for (uint32_t row = 1; row <= row_of(metadata.row_counts()[table]); ++row) {
      const std::string_view raw = metadata.string_cell(table, row, table == Metadata::kMethodDef ? 3 : 1).value_or("");
      assembly.tokens_by_name.emplace(index_name(raw), make_token(table, row));
    }
  }
  index_uses(assembly);
}

void ProgramCode::index_uses(ReadAssembly& assembly) {
  const Metadata& metadata = assembly.file.metadata();
  // Methods may share a body, so damaged ones could all claim a large one.
  constexpr size_t kMostInstructions = 100'000'000;
  size_t count = 0;
  for (uint32_t row = 1; row <= row_of(metadata.row_counts()[Metadata::kMethodDef]); ++row) {
    const uint32_t body = body_of(metadata, row);
    if (body == 0) continue;
    const auto instructions = count < kMostInstructions ? read_instructions(assembly.file.image(), body) : std::nullopt;
    if (!instructions) {
      has_doubts_ = true;
      continue;
    }
    count += instructions->size();
    for (const IlInstruction& instruction : *instructions) {
      if (refers_to_member(instruction.effect))
        assembly.uses.emplace_back(assembly.members.without_instantiation(instruction.operand), row);
    }
  }
  std::ranges::sort(assembly.uses);
  assembly.uses.erase(std::unique(assembly.uses.begin(), assembly.uses.end()), assembly.uses.end());
}

const Member& ProgramCode::member(MethodId user, Token token) { return assemblies_[user.assembly].members.of(token); }

const MethodFlow& ProgramCode::flow_of(MethodId method) {
  const auto [entry, fresh] = flows_.try_emplace(method);
  ReadAssembly& assembly = assemblies_[method.assembly];
  const uint32_t body = fresh ? body_of(assembly.file.metadata(), method.row) : 0;
  if (const auto instructions = body != 0 ? read_instructions(assembly.file.image(), body) : std::nullopt)
    entry->second = trace_flow(*instructions, assembly.members);
  return entry->second;
}

CodePlace ProgramCode::place_of(MethodId method, uint32_t il_offset) {
  ReadAssembly& assembly = assemblies_[method.assembly];
  const Metadata& metadata = assembly.file.metadata();
  CodePlace place = name_method(metadata, metadata.owner_of(Metadata::kMethodDef, method.row).value_or(0), method.row);
  place.assembly = assembly.name;
  if (const std::optional<SourceLine> line = assembly.file.line_at(method.row, il_offset)) {
    place.file = line->file;
    place.line = line->line;
  }
  return place;
}

std::vector<MemberUse> ProgramCode::uses_of(std::string_view name) const {
  std::vector<MemberUse> uses;
  for (uint32_t index = 0; index < assemblies_.size(); ++index) {
    const ReadAssembly& assembly = assemblies_[index];
    const auto [first, end] = assembly.tokens_by_name.equal_range(index_name(name));
    for (auto named = first; named != end; ++named) {
      for (const auto& [token, row] :
           std::ranges::equal_range(assembly.uses, named->second, {}, &std::pair<Token, uint32_t>::first))
        uses.push_back({{index, row}, token});
    }
  }
  return uses;
}

std::set<MethodId> ProgramCode::users_of_references(const std::function<bool(const Member&)>& chosen) {
  std::set<MethodId> users;
  for (uint32_t index = 0; index < assemblies_.size(); ++index) {
    ReadAssembly& assembly = assemblies_[index];
    Token last = 0;
    bool is_chosen = false;
    for (const auto& [token, row] : assembly.uses) {
      if (!is_in_table(token, Metadata::kMemberRef)) continue;
      if (std::exchange(last, token) != token) is_chosen = chosen(assembly.members.of(token));
      if (is_chosen) users.insert({index, row});
    }
  }
  return users;
}

bool ProgramCode::is_virtual(MethodId method) const {
  constexpr uint32_t kVirtual = 0x40;
  return (assemblies_[method.assembly].file.metadata().cell(Metadata::kMethodDef, method.row, 2).value_or(0) &
          kVirtual) != 0;
}

bool ProgramCode::may_run(const Member& callee, MethodId method) {
  const Member& defined = member_of(method);
  if (defined.argument_count() != callee.argument_count() || plain_name(defined.name) != callee.name) return false;
  if (defined.type == callee.type) return true;
  if (!is_virtual(method)) return false;
  ReadAssembly& assembly = assemblies_[method.assembly];
  const uint32_t type_row = assembly.file.metadata().owner_of(Metadata::kMethodDef, method.row).value_or(0);
  return std::ranges::count(assembly.members.supertypes(type_row), callee.type) > 0;
}

std::vector<MethodId> ProgramCode::targets_of(MethodId caller, Token callee) {
  const Token token = assemblies_[caller.assembly].members.without_instantiation(callee);
  const MethodId exact{caller.assembly, row_of(token)};
  if (is_in_table(token, Metadata::kMethodDef) && !is_virtual(exact)) return {exact};
  const auto [entry, fresh] = targets_.try_emplace({caller.assembly, token});
  const Member& called = member(caller, token);
  // Any object could be behind one of .NET's interfaces, but few have an event of that name.
  const bool may_be_own =
      defines_type(called.type) || called.name.starts_with("add_") || called.name.starts_with("remove_");
  for (uint32_t index = 0; fresh && may_be_own && index < assemblies_.size(); ++index) {
    const auto [first, end] = assemblies_[index].tokens_by_name.equal_range(index_name(called.name));
    for (auto named = first; named != end; ++named) {
      const MethodId method{index, row_of(named->second)};
      if (is_in_table(named->second, Metadata::kMethodDef) && may_run(called, method)) entry->second.push_back(method);
    }
  }
  return entry->second;
}

std::set<MethodId> ProgramCode::callers_of(MethodId method) {
  std::set<MethodId> callers;
  for (const auto& [user, token] : uses_of(member_of(method).name)) {
    if (!is_in_table(token, Metadata::kField) && std::ranges::count(targets_of(user, token), method) > 0)
      callers.insert(user);
  }
  return callers;
}

ProgramCode read_program_code(std::span<const AssemblyOrigin> assemblies, BinaryFinder& finder) {
  const std::set<std::string_view> chosen = names_that_see_application(assemblies);
  ProgramCode code;
  for (const AssemblyOrigin& assembly : assemblies) {
    // Without its metadata, nothing says what a library was built against.
    if (!assembly.location.path.empty() && assembly.location.build_id.empty()) code.add_doubt();
    if (!chosen.contains(assembly.name)) continue;
    // An older snapshot has the name alone.
    const AssemblyLocation location = assembly.location.path.empty()
                                          ? AssemblyLocation{assembly.name + ".dll", 0, assembly.location.build_id}
                                          : assembly.location;
    if (std::optional<AssemblyFile> file = AssemblyFile::find(finder, location)) {
      code.add(assembly.name, std::move(*file), !location.build_id.empty());
    } else {
      code.add_unread(assembly.name);
    }
  }
  return code;
}

}  // namespace heaproot
