#include "dumpreader/symbols/symbol_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/split.h"
#include "base/text.h"

namespace heaproot {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// On Windows, merely looking at a path that starts with two slashes contacts its host.
bool is_remote(std::string_view path) {
  return contains(path, "://") || (path.size() >= 2 && path.find_first_not_of("/\\") >= 2) || path.starts_with("\\??");
}

/// symstore keeps the case of names and keys, and dotnet-symbol writes both in lower case.
void add_store_entry(std::vector<std::string>& names, std::string_view file, const std::string& key) {
  const std::string entry = fmt::format("{0}/{1}/{0}", file, key);
  names.insert(names.end(), {entry, ascii_lowercase(entry), ascii_lowercase(file.substr(0, 2)) + "/" + entry});
}

/// Names beside the module or in a plain folder.
std::vector<std::string> plain_names(const std::string& name, const BuildIdentity& identity) {
  std::vector<std::string> names = {name};
  if (const std::string linked(base_name(identity.debug_path)); !linked.empty())
    names.insert(names.end(), {linked, ".debug/" + linked});
  if (identity.elf_key.empty()) {
    names.push_back(name.substr(0, name.rfind('.')) + ".pdb");
  } else {
    names.insert(names.end(), {name + ".debug", name + ".dbg"});
  }
  return names;
}

std::vector<std::string> keyed_names(const std::string& name, const BuildIdentity& identity) {
  constexpr size_t kStoreKeyDigits = 40;
  std::vector<std::string> names;
  if (const std::string& id = identity.elf_key; id.size() > 2) {
    const std::string by_id = fmt::format(".build-id/{}/{}", id.substr(0, 2), id.substr(2));
    names = {by_id + ".debug", by_id, id + "/debuginfo", id + "/executable"};
    const std::string padded = fmt::format("{:0<{}}", id, kStoreKeyDigits);
    add_store_entry(names, "_.debug", "elf-buildid-sym-" + padded);
    add_store_entry(names, name, "elf-buildid-" + padded);
  }
  if (!identity.pdb_key.empty()) add_store_entry(names, base_name(identity.debug_path), identity.pdb_key);
  if (!identity.pe_key.empty()) add_store_entry(names, name, identity.pe_key);
  return names;
}

}  // namespace

std::vector<std::string> local_symbol_folders(std::string_view symbol_path) {
  std::vector<std::string> folders;
  for (const std::string_view element : split_at(symbol_path, ';')) {
    std::vector<std::string_view> parts = split_at(element, '*');
    if (!parts.empty() && contains(element, "*")) {
      // "srv*", "cache*" or "symsrv*symsrv.dll*".
      const size_t words = ascii_lowercase(parts.front()) == "symsrv" ? 2 : 1;
      parts.erase(parts.begin(), parts.begin() + static_cast<ptrdiff_t>(std::min(words, parts.size())));
    }
    for (const std::string_view part : parts) {
      if (!is_remote(part)) folders.emplace_back(part);
    }
  }
  return folders;
}

std::vector<std::string> symbol_folders(const std::vector<std::string>& binaries) {
  std::vector<std::string> folders = binaries;
  for (std::string& folder : local_symbol_folders(environment_value("_NT_SYMBOL_PATH")))
    folders.push_back(std::move(folder));
  folders.emplace_back("/usr/lib/debug");
  for (const std::string& home : {environment_value("HOME"), environment_value("USERPROFILE")}) {
    if (!home.empty())
      folders.insert(folders.end(), {home + "/.dotnet/symbolcache", home + "/.cache/debuginfod_client"});
  }
  if (const std::string temporary = environment_value("TEMP"); !temporary.empty())
    folders.push_back(temporary + "/SymbolCache");
  return folders;
}

std::vector<std::string> candidate_files(const std::vector<std::string>& folders, const std::string& module_path,
                                         const BuildIdentity& identity) {
  std::vector<std::string> found;
  const auto consider = [&](const std::string& path) {
    std::error_code ignored;
    // A dump may name a device or a pipe, which must not be opened.
    if (std::ranges::count(found, path) == 0 && std::filesystem::is_regular_file(path, ignored)) found.push_back(path);
  };
  const std::string name(base_name(module_path));
  const std::string own_folder = module_path.substr(0, module_path.size() - name.size());
  const std::vector<std::string> plain = plain_names(name, identity);
  const std::vector<std::string> keyed = keyed_names(name, identity);
  for (const std::string& folder : folders) {
    for (const std::string& entry : keyed) consider(fmt::format("{}/{}", folder, entry));
    for (const std::string& entry : plain) {
      consider(fmt::format("{}/{}", folder, entry));
      // A debug folder, or a copy of a container's files, repeats the module's path.
      if (own_folder.starts_with('/')) consider(fmt::format("{}{}{}", folder, own_folder, entry));
    }
  }
  if (!own_folder.empty() && !is_remote(own_folder)) {
    for (const std::string& entry : plain) consider(own_folder + entry);
  }
  if (!identity.pdb_key.empty() && !is_remote(identity.debug_path)) consider(identity.debug_path);
  return found;
}

}  // namespace heaproot
