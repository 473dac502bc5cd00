#include "dumpreader/symbols/symbolizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "dumpreader/symbols/symbol_search.h"

namespace heaproot {
namespace {

/// A module's range on Linux spans the gaps between its mappings, in which other memory may lie.
const NativeModule* module_at(const Target& target, Address address, const FileMapping* mapping) {
  const bool needs_mapping = target.os == Os::Linux && !target.mappings.empty();
  const auto found = std::ranges::find_if(target.modules, [&](const NativeModule& module) {
    return module.range.contains(address) && (!needs_mapping || (mapping != nullptr && mapping->path == module.path));
  });
  return found == target.modules.end() ? nullptr : &*found;
}

/// The image itself may know more than the dump: the name of its debug file, or its PDB's signature.
void learn_from(const BuildIdentity& file, BuildIdentity& identity) {
  if (identity.pdb_key.empty()) identity.pdb_key = file.pdb_key;
  if (identity.debug_path.empty()) identity.debug_path = file.debug_path;
}

NativePosition& explain(NativePosition& position, SymbolStatus status, std::string note) {
  position.status = status;
  position.note = std::move(note);
  return position;
}

}  // namespace

std::string_view status_name(SymbolStatus status) {
  switch (status) {
    case SymbolStatus::Resolved: return "resolved";
    case SymbolStatus::NoSymbol: return "no_symbol";
    case SymbolStatus::NotFound: return "not_found";
    case SymbolStatus::Mismatch: return "mismatch";
    case SymbolStatus::UnknownBuild: return "unknown_build";
    case SymbolStatus::Managed: return "managed";
    case SymbolStatus::NoModule: return "no_module";
    case SymbolStatus::Unavailable: break;
  }
  return "unavailable";
}

Symbolizer::Symbolizer(const Target& target, std::vector<std::string> folders)
    : target_(target), folders_(std::move(folders)) {}

Symbolizer::ModuleFiles& Symbolizer::files_of(const NativeModule& module) {
  const auto [entry, is_new] = modules_.try_emplace(module.range.start);
  ModuleFiles& found = entry->second;
  if (!is_new) return found;
  found.identity = identify_build(target_, module);
  if (!found.identity.is_known() || !has_native_symbols()) return found;

  std::set<std::string> tried;
  // The second pass follows what the image said in the first.
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::string& path : candidate_files(folders_, module.path, found.identity)) {
      if (tried.contains(path)) continue;
      auto file = open_debug_file(path);
      if (!file || !found.identity.matches((*file)->facts().identity)) {
        if (found.rejection.empty() && pass == 1)
          found.rejection = file ? path + " is of another build" : file.error().message;
        continue;
      }
      tried.insert(path);
      learn_from((*file)->facts().identity, found.identity);
      const bool is_best = (*file)->facts().has_debug_info;
      found.files.emplace(is_best ? found.files.begin() : found.files.end(), path, std::move(*file));
      if (is_best) return found;
    }
  }
  return found;
}

void Symbolizer::look_up(const NativeModule& module, NativePosition& position) {
  ModuleFiles& found = files_of(module);
  const BuildIdentity& identity = found.identity;
  position.build = identity.elf_key.empty() ? identity.pdb_key : identity.elf_key;
  for (auto& [path, file] : found.files) {
    position.frames = file->frames_at(position.offset);
    if (position.frames.empty()) continue;
    position.symbol_file = path;
    const std::string why = found.rejection.empty() ? "its symbols have none" : found.rejection;
    explain(position, SymbolStatus::Resolved, position.frames.front().line != 0 ? "" : "no line: " + why);
    return;
  }
  if (!found.files.empty() && found.files.front().second->facts().has_debug_info) {
    explain(position, SymbolStatus::NoSymbol, found.files.front().first + " has no readable function at this address");
  } else {
    std::tie(position.status, position.note) = why_no_debug_info(found);
  }
}

std::pair<SymbolStatus, std::string> Symbolizer::why_no_debug_info(const ModuleFiles& found) {
  const BuildIdentity& identity = found.identity;
  const std::string& build = !identity.elf_key.empty()   ? identity.elf_key
                             : !identity.pdb_key.empty() ? identity.pdb_key
                                                         : identity.pe_key;
  if (!has_native_symbols()) return {SymbolStatus::Unavailable, "this build of heaproot has no native symbols"};
  if (!identity.is_known())
    return {SymbolStatus::UnknownBuild, "the dump has no build id for it, so no symbols can be matched"};
  if (!found.rejection.empty())
    return {SymbolStatus::Mismatch, fmt::format("{}; the dump has build {}", found.rejection, build)};
  return {SymbolStatus::NotFound, fmt::format("no symbols of build {} were found", build)};
}

Symbolizer::DebugInfo Symbolizer::debug_info_of(const NativeModule& module) {
  ModuleFiles& found = files_of(module);
  if (!found.files.empty() && found.files.front().second->facts().has_debug_info)
    return {found.files.front().second.get()};
  return {nullptr, why_no_debug_info(found).second};
}

std::string Symbolizer::symbol_at(Address address) {
  const NativeModule* module = module_at(target_, address, target_.mapping_at(address));
  if (module == nullptr) return {};
  for (auto& [path, file] : files_of(*module).files) {
    if (std::string name = file->symbol_at(address - module->range.start); !name.empty()) return name;
  }
  return {};
}

NativePosition Symbolizer::resolve(Address address) {
  NativePosition position{address};
  const FileMapping* mapping = target_.mapping_at(address);
  const NativeModule* module = module_at(target_, address, mapping);
  if (module != nullptr) {
    position.module = module->path;
    position.offset = address - module->range.start;
  }
  if (target_.os == Os::Linux && mapping != nullptr && mapping->path.ends_with(".dll")) {
    if (module == nullptr) position.offset = address - mapping->range.start + mapping->offset;
    position.module = mapping->path;
    return explain(position, SymbolStatus::Managed, "precompiled managed code");
  }
  if (module == nullptr)
    return explain(position, SymbolStatus::NoModule, "in no native module: managed code, the vDSO or a stray jump");
  look_up(*module, position);
  return position;
}

}  // namespace heaproot
