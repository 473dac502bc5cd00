#include <fmt/core.h>

#include <charconv>
#include <set>

#include "base/memory_need.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/gcdump/dump_graph.h"
#include "heapgraph/gcdump/gcdump.h"

namespace heaproot {
namespace {

using gcdump::HeapDump;

/// From the path of a shared framework: ".../Microsoft.NETCore.App/9.0.4/System.Private.CoreLib.dll".
std::optional<RuntimeFacts> runtime_at(std::string_view module) {
  constexpr std::string_view kFramework = "Microsoft.NETCore.App";
  const size_t folder = module.find(kFramework);
  if (folder == std::string_view::npos || base_name(module) != std::string(well_known::kCoreLibrary) + ".dll")
    return std::nullopt;
  module.remove_prefix(folder + kFramework.size() + 1);
  RuntimeFacts runtime{.version = std::string(module.substr(0, module.find_first_of("/\\"))), .gc_heaps = 0};
  std::from_chars(module.data(), module.data() + module.size(), runtime.major);
  return runtime.major > 0 ? std::optional(runtime) : std::nullopt;
}

ProcessFacts facts_of(const HeapDump& dump, const std::string& compression) {
  ProcessFacts facts{.format = "gcdump", .compression = compression, .os = "unknown", .arch = "unknown"};
  if (dump.pid != 0) facts.pid = dump.pid;
  facts.executable = base_name(dump.process_name);
  std::set<std::string_view> modules;
  for (const gcdump::NodeType& type : dump.types) {
    if (type.module.empty() || !modules.insert(type.module).second) continue;
    if (contains(type.module, ":\\")) facts.os = "windows";
    if (!facts.runtime) facts.runtime = runtime_at(type.module);
  }
  facts.modules = modules.size();
  return facts;
}

/// The runtime describes each type once, in an event. A collector that did not get it names the type by its address.
std::optional<Warning> unknown_types_warning(const HeapDump& dump, const std::string& name) {
  uint64_t objects = 0;
  uint64_t unknown = 0;
  for (gcdump::NodeIndex index = 0; index < dump.node_count; ++index) {
    const gcdump::Node node = dump.node(index);
    if (!node.is_object()) continue;
    ++objects;
    if (dump.types[node.type].name.starts_with("UNKNOWN 0x")) ++unknown;
  }
  if (unknown == 0) return std::nullopt;
  // Rules go by names, so a verdict is unsound long before most names are missing. A few do no harm.
  constexpr uint64_t kHarmlessOneIn = 10;
  return Warning{
      "gcdump_unknown_types",
      fmt::format("{} of the objects in {} have types named UNKNOWN 0x..., because its collector did not get the "
                  "runtime's events that name them: they were dropped, or had gone to another tracing session",
                  format_share(static_cast<double>(unknown), static_cast<double>(objects)), name),
      unknown * kHarmlessOneIn > objects,
      {{"Take a snapshot, which needs no events.", "heaproot collect -p PID -o app.hrsnap"}}};
}

Warnings warnings_of(const HeapDump& dump, const std::string& name) {
  uint64_t undefined = 0;
  bool unnamed = false;
  bool folded = false;
  for (gcdump::NodeIndex index = 0; index < dump.node_count; ++index) {
    const gcdump::Node node = dump.node(index);
    if (!node.is_object() && dump.types[node.type].name == "UNDEFINED") ++undefined;
    unnamed = unnamed || (node.is_object() && dump.types[node.type].name.empty());
    folded = folded || (node.is_object() && dump.address_of(index) == 0);
  }

  Warnings warnings;
  // Tools that read events stop here, and leave undefined what they had seen references to. Whole files have one such.
  constexpr uint32_t kMostNodes = 10'000'000;
  const bool at_cap = dump.node_count >= kMostNodes && (dump.tool == "dotnet-gcdump" || undefined > 1);
  if (at_cap || contains(dump.log, "Exceeded max node count")) {
    warnings.push_back({"gcdump_capped",
                        fmt::format("{} seems cut at its collector's limit of {} objects, so the rest of the heap is "
                                    "missing",
                                    name, format_count(kMostNodes)),
                        true,
                        {{"Take a snapshot, which has no such limit.", "heaproot collect -p PID -o app.hrsnap"}}});
  }
  if (dump.sampled) {
    warnings.push_back(
        {"gcdump_sampled",
         fmt::format("{} is a sample that was multiplied up by type, so its counts and sizes are estimates", name),
         false});
  }
  if (folded && dump.tool == gcdump::kOwnTool) {
    warnings.push_back(
        {"gcdump_folded",
         fmt::format("{} was written from a sample: it has all the bytes, but in fewer objects than the heap", name),
         false});
  }
  if (auto unknown = unknown_types_warning(dump, name)) warnings.push_back(std::move(*unknown));
  if (unnamed) warnings.push_back({"missing_names", fmt::format("{} has types without names", name)});
  return warnings;
}

class GcdumpInput final : public HeapInput {
 public:
  /// `dump` points into `bytes`.
  GcdumpInput(BulkArray<uint8_t> bytes, HeapDump dump, const std::string& name, const std::string& compression,
              Work work)
      : bytes_(std::move(bytes)),
        dump_(std::move(dump)),
        facts_(facts_of(dump_, compression)),
        warnings_(warnings_of(dump_, name)),
        work_(std::move(work)) {}

  const ProcessFacts& facts() const override { return facts_; }
  Result<HeapTotals> totals() override { return gcdump::totals_of(dump_); }
  Result<HeapGraph> graph() override { return gcdump::graph_of(dump_, work_); }
  std::vector<AssemblyOrigin> assemblies() override { return gcdump::assemblies_of(dump_); }
  Warnings warnings() const override { return warnings_; }
  /// The file, and the tables that were decoded from it.
  Bytes memory_bytes() const override { return 2 * bytes_.size(); }
  const AddressSpace* memory() const override { return nullptr; }

 private:
  BulkArray<uint8_t> bytes_;
  HeapDump dump_;
  ProcessFacts facts_;
  Warnings warnings_;
  Work work_;
};

}  // namespace

Result<std::unique_ptr<HeapInput>> open_gcdump_file(const File& file, const std::string& name,
                                                    const std::string& compression, const Work& work) {
  require_memory(file.size(), 2 * file.size());
  BulkArray<uint8_t> bytes(file.size());
  bytes.shrink(file.read(0, {bytes.data(), bytes.size()}));
  HR_TRY(dump, gcdump::parse_heap_dump({bytes.data(), bytes.size()}));
  return std::make_unique<GcdumpInput>(std::move(bytes), std::move(dump), name, compression, work);
}

}  // namespace heaproot
