#include "dumpreader/runtimes/open_heap.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/aot/debug_header.h"
#include "dumpreader/aot/native_aot_heap.h"
#include "dumpreader/clr/core_clr_heap.h"
#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/clr/salvage.h"
#include "dumpreader/clr/table_search.h"
#include "dumpreader/contracts/described_code.h"
#include "dumpreader/contracts/described_layout.h"
#include "dumpreader/contracts/described_runtime.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {
namespace {

constexpr int kFirstDescribed = 9;
constexpr int kNewestTable = 10;

tl::unexpected<Error> descriptor_not_captured(const NativeModule& module) {
  const std::string file = printable(base_name(module.path));
  return fail(
      ErrorCode::UnsupportedRuntime,
      fmt::format("this runtime describes itself in {}, and neither the dump nor this machine has that part of it",
                  file),
      {{fmt::format("Pass --binaries DIR for a folder with the same build of {}, or collect a full dump.", file),
        "dotnet-dump collect --type Full -p PID -o app.core"}});
}

/// For .NET 9 and 10. A private build may have moved what its descriptor tells of, so that comes first.
std::optional<Runtime> locate_by_amended_table(const Target& target, MemoryReader& memory,
                                               const ContractDescriptor& descriptor) {
  const RuntimeLayout wanted{
      .major = descriptor.contracts.contains("StackWalk") ? 10 : 9, .os = target.os, .arch = target.arch};
  const Result<const RuntimeLayout*> table = layout_named(layout_name(wanted));
  if (!table) return std::nullopt;
  RuntimeLayout amended = **table;
  DescriptorAgreement agreement = amend_layout(amended, descriptor);
  if (agreement.differing.empty()) return std::nullopt;
  Result<Runtime> runtime = locate_by_tables(target, memory, &amended);
  if (!runtime) return std::nullopt;
  runtime->source = LayoutSource::Amended;
  runtime->agreement = std::move(agreement);
  return std::move(*runtime);
}

Result<Runtime> locate_core_clr(const Target& target, MemoryReader& memory, const NativeModule& host,
                                BinaryFinder& finder, const RuntimeLayout* given) {
  auto [descriptor, lacking] = find_descriptor(target, memory, host, finder);
  const bool is_described = descriptor && describes_whole_runtime(*descriptor);
  const int major = major_version(shared_runtime_version(target));
  // A heap dump of .NET 9 or 10 lacks it. To check a table takes no addresses, so the library's file will do.
  if (!descriptor && major >= kFirstDescribed && major <= kNewestTable)
    descriptor = descriptor_in_file(target, host, finder);
  if (is_described && given == nullptr)
    return lacking != nullptr ? descriptor_not_captured(*lacking)
                              : locate_by_descriptor(target, memory, host, *descriptor);
  if (auto amended =
          descriptor && given == nullptr ? locate_by_amended_table(target, memory, *descriptor) : std::nullopt)
    return std::move(*amended);

  Result<Runtime> runtime = locate_by_tables(target, memory, given);
  if (runtime && descriptor) {
    RuntimeLayout amended = *runtime->layout;
    runtime->agreement = amend_layout(amended, *descriptor);
    if (is_described) runtime->code = code_layout_from(*descriptor, *runtime->layout);
  }
  if (runtime || given != nullptr || runtime.error().code != ErrorCode::UnsupportedRuntime) return runtime;
  if (lacking != nullptr && (major == 0 || major > kNewestTable)) return descriptor_not_captured(*lacking);
  // Such a runtime has a descriptor, so the dump has lost it.
  if (!descriptor && major > kNewestTable) return heap_not_captured(target, "the managed heap");
  return runtime;
}

std::optional<Salvage> salvage_any_version(const Target& target, MemoryReader& memory,
                                           const std::vector<std::string>& binaries, const RuntimeLayout* given) {
  const NativeModule* library = runtime_library(target);
  if (given != nullptr || library == nullptr || major_version(shared_runtime_version(target)) <= kNewestTable)
    return salvage_heap(target, memory, given);
  BinaryFinder finder(binaries);
  const std::optional<ContractDescriptor> descriptor = descriptor_in_file(target, *library, finder);
  if (!descriptor) return std::nullopt;
  const Result<RuntimeLayout> layout = layout_from(*descriptor, target.os, target.arch);
  return layout ? salvage_heap(target, memory, &*layout) : std::nullopt;
}

}  // namespace

Result<Runtime> locate_runtime(const Target& target, MemoryReader& memory, const std::vector<std::string>& binaries,
                               const RuntimeLayout* given) {
  const NativeModule* host = runtime_host(target);
  if (host == nullptr) return locate_by_tables(target, memory, given);
  BinaryFinder finder(binaries, file_system_root(target));
  const MaybeAddress header = host != runtime_library(target) ? find_debug_header(target, memory, *host) : std::nullopt;
  if (!header) return locate_core_clr(target, memory, *host, finder, given);
  if (given != nullptr)
    return fail(ErrorCode::UnsupportedRuntime, "the layout file does not fit: NativeAOT needs none");
  return locate_native_aot(target, memory, *host, *header, finder);
}

bool refresh_lists(MemoryReader& memory, Runtime& runtime) {
  return runtime.is_native_aot ? refresh_native_aot_threads(memory, runtime) : refresh_core_clr_lists(memory, runtime);
}

Result<Runtime> find_runtime(const Target& target, MemoryReader& memory, const std::vector<std::string>& binaries,
                             const RuntimeLayout* given) {
  HR_TRY(runtime, locate_runtime(target, memory, binaries, given));
  if (refresh_lists(memory, runtime)) return std::move(runtime);
  if (target.missing_bytes > 0) return heap_not_captured(target, "the runtime's list of threads");
  return fail(ErrorCode::Corrupt, "the runtime's list of threads or of assemblies is damaged",
              {collect_dump_hint(target.os)});
}

std::unique_ptr<ManagedHeap> make_managed_heap(const Target& target, Runtime runtime, GcHeap gc,
                                               std::vector<std::string> binaries) {
  if (runtime.is_native_aot)
    return std::make_unique<NativeAotHeap>(target, std::move(runtime), std::move(gc), std::move(binaries));
  return std::make_unique<CoreClrHeap>(target, std::move(runtime), std::move(gc), std::move(binaries));
}

Result<std::unique_ptr<ManagedHeap>> open_managed_heap(const Target& target, std::vector<std::string> binaries,
                                                       const RuntimeLayout* given) {
  MemoryReader memory(*target.memory, target.pointer_size);
  Result<Runtime> runtime = find_runtime(target, memory, binaries, given);
  Result<GcHeap> gc = runtime.and_then([&](const Runtime& found) { return read_gc_heap(target, memory, found); });
  if (target.missing_bytes > 0 && (!gc || gc->segments_lost)) {
    if (std::optional<Salvage> salvage = salvage_any_version(target, memory, binaries, given)) {
      runtime = std::move(salvage->runtime);
      if (given != nullptr) runtime->source = LayoutSource::File;
      gc = std::move(salvage->heap);
    }
  }
  if (!gc) return tl::unexpected(std::move(gc.error()));
  std::unique_ptr<ManagedHeap> heap =
      make_managed_heap(target, std::move(*runtime), std::move(*gc), std::move(binaries));

  // A newer runtime could pass every check of shape and still differ elsewhere. Its core library knows better.
  const int major = heap->runtime.is_native_aot ? 0 : major_version(heap->describe(heap->runtime.core_library).version);
  if (major != 0 && major != heap->layout().major) {
    if (given != nullptr) return layout_does_not_fit(target, *given, major);
    return unsupported_runtime(fmt::format("this process runs .NET {}", major));
  }
  return heap;
}

}  // namespace heaproot
