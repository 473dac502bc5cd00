#include "dumpreader/aot/program_symbols.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/aot/debug_header.h"
#include "dumpreader/clr/module_image.h"
#include "dumpreader/symbols/symbol_search.h"
#include "dumpreader/symbols/symbolizer.h"

namespace heaproot {
namespace {

/// The one compilation unit of all managed code.
constexpr const char* kManagedUnit = "il.cpp";
/// The length of the name follows.
constexpr const char* kMethodTablePrefix = "_ZTV";
constexpr const char* kStaticsPrefix = "__GCSTATICS";
constexpr const char* kThreadStaticsPrefix = "__TypeThreadStaticIndex";
constexpr const char* kStaticsTypePrefix = "__GCStaticEEType";
constexpr std::string_view kBoxPrefix = "Boxed_";

std::string_view value_in(const std::unordered_map<Address, std::string>& names, Address address) {
  const auto found = names.find(address);
  return found != names.end() ? std::string_view(found->second) : std::string_view();
}

}  // namespace

ProgramSymbols::ProgramSymbols(const Target& target, MemoryReader& memory, const Runtime& runtime, BinaryFinder& finder)
    : file_name_(printable(base_name(runtime.module_path))) {
  const NativeModule& program = *std::ranges::find(target.modules, runtime.module_path, &NativeModule::path);
  base_ = program.range.start;
  const AddressRange metadata = find_section(memory, runtime, ProgramSection::Metadata);
  if (metadata.size() <= std::min(kLargestProgramMetadata, program.range.size())) {
    const ImageReader image = image_in_memory(memory, base_, open_module_file(target, program, finder));
    if (auto parsed = parse_program_metadata(read_bytes(image, metadata.start - base_, metadata.size())))
      assemblies_ = std::move(*parsed);
  }
  read_debug_file(target, program, finder);

  std::vector<std::string_view> names;
  for (const UnitType& type : types_) types_by_name_[names.emplace_back(type.name)] = &type;
  for (const auto& [address, name] : method_tables_) names.emplace_back(name);
  demangler_ = Demangler(assemblies_, names);
}

void ProgramSymbols::read_debug_file(const Target& target, const NativeModule& program, BinaryFinder& finder) {
  std::vector<std::string> folders = symbol_folders(finder.folders());
  if (!finder.root().empty()) folders.push_back(finder.root());
  // As for assemblies, the subfolders of --binaries count too.
  for (const std::string& path : finder.candidates(std::string(base_name(program.path)) + ".dbg")) {
    if (const size_t size = path.size() - base_name(path).size(); size > 1) folders.push_back(path.substr(0, size - 1));
  }
  Symbolizer symbolizer(target, std::move(folders));
  const auto [file, why_not] = symbolizer.debug_info_of(program);
  why_no_symbols_ = why_not;
  if (file == nullptr) return;
  types_ = file->types_of_unit(kManagedUnit);
  for (const NamedSymbol& symbol :
       file->symbols_starting_with({kMethodTablePrefix, kStaticsPrefix, kThreadStaticsPrefix, kStaticsTypePrefix}))
    add_symbol(symbol.name, base_ + symbol.offset);
  if (types_.empty()) why_no_symbols_ = "the one that was found is damaged, or describes no managed type";
}

void ProgramSymbols::add_symbol(std::string_view name, Address address) {
  const auto take_prefix = [&](std::string_view prefix) {
    const bool is_there = name.starts_with(prefix);
    if (is_there) name.remove_prefix(prefix.size());
    return is_there;
  };
  if (take_prefix(kStaticsPrefix)) {
    statics_[address] = name;
  } else if (take_prefix(kThreadStaticsPrefix)) {
    thread_static_records_.push_back({std::string(name), address});
  } else if (take_prefix(kStaticsTypePrefix)) {
    method_tables_[address] = kStaticsTypeName;
  } else if (const size_t start = take_prefix(kMethodTablePrefix) ? name.find_first_not_of("0123456789") : 0;
             start != 0 && start != std::string_view::npos) {
    name.remove_prefix(start);
    take_prefix(kBoxPrefix);
    method_tables_[address] = name;
  }
}

const UnitType* ProgramSymbols::type_named(std::string_view name) const {
  const auto found = types_by_name_.find(name);
  return found != types_by_name_.end() ? found->second : nullptr;
}

std::string_view ProgramSymbols::name_at(Address method_table) const { return value_in(method_tables_, method_table); }
std::string_view ProgramSymbols::owner_of_statics(Address cell) const { return value_in(statics_, cell); }

std::optional<Warning> ProgramSymbols::warning() const {
  if (!why_no_symbols_.empty()) {
    return Warning{
        "missing_metadata",
        fmt::format("types and fields are shown by number, because a NativeAOT program has their names in {}.dbg: {}",
                    file_name_, why_no_symbols_),
        true,
        {{fmt::format("Pass --binaries DIR for the folder that `dotnet publish` wrote {0} and {0}.dbg to.", file_name_),
          ""}}};
  }
  if (!assemblies_.empty()) return std::nullopt;
  return Warning{"approximate_names",
                 fmt::format("without the program {} itself, a name may have a dot or a plus in place of an underscore",
                             file_name_),
                 false,
                 {{fmt::format("Pass --binaries DIR for a folder with the same build of {}.", file_name_), ""}}};
}

}  // namespace heaproot
