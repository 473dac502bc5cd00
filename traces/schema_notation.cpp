#include "traces/schema_notation.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace heaproot::traces {
namespace {

Field noted_field(std::string name, std::string_view type, std::string_view enumeration) {
  using enum FieldType;
  static const std::map<std::string_view, FieldType> kTypes = {
      {"u8", UInt8},    {"u16", UInt16},     {"u32", UInt32},    {"u64", UInt64},  {"i16", Int16}, {"i32", Int32},
      {"i64", Int64},   {"x32", UInt32},     {"x64", UInt64},    {"ptr", Pointer}, {"size", Size}, {"f64", Double},
      {"bool", Bool32}, {"guid", GuidValue}, {"time", FileTime}, {"str", Utf16},   {"ansi", Utf8}, {"raw", RawByte}};
  return {.name = std::move(name),
          .type = kTypes.at(type),
          .hex = type.starts_with('x'),
          .labels = enumeration.empty() ? std::span<const std::string_view>() : runtime_labels(enumeration)};
}

}  // namespace

void add_array_field(Schema& schema, std::string name, std::string_view length) {
  Field array{.name = std::move(name), .type = FieldType::Array, .descendants = 1, .extent = Extent::Fixed};
  if (std::from_chars(length.data(), length.data() + length.size(), array.length).ec != std::errc()) {
    const auto counter = std::find_if(schema.rbegin(), schema.rend(), [&](const Field& f) { return f.name == length; });
    array.extent = Extent::EarlierField;
    array.length = static_cast<uint32_t>(schema.rend() - counter - 1);
    if (counter == schema.rend()) array.type = FieldType::Unknown;
  }
  schema.push_back(std::move(array));
}

Schema parse_schema_notation(std::string_view notation) {
  Schema schema;
  std::vector<size_t> open_arrays;
  std::istringstream words{std::string(notation)};
  for (std::string word; words >> word;) {
    if (word == "@") word = "ClrInstanceID:u16";
    if (word == "{") {
      open_arrays.push_back(schema.size() - 1);
      schema.push_back({.type = FieldType::Struct});
      continue;
    }
    if (word == "}") {
      close_field(schema, open_arrays.back());
      close_field(schema, open_arrays.back() + 1);
      open_arrays.pop_back();
      continue;
    }
    const size_t colon = word.find(':');
    const size_t end = std::min(word.find_first_of("[="), word.size());
    const std::string type = word.substr(colon + 1, end - colon - 1);
    const bool is_array = word.ends_with(']');
    const std::string detail = end < word.size() ? word.substr(end + 1) : "";
    if (is_array) add_array_field(schema, word.substr(0, colon), detail.substr(0, detail.size() - 1));
    if (!type.empty()) schema.push_back(noted_field(word.substr(0, colon), type, is_array ? "" : detail));
  }
  return schema;
}

std::span<const std::string_view> runtime_labels(std::string_view enumeration) {
  static const std::map<std::string_view, std::vector<std::string_view>> kLabels = {
      {"GcReason",
       {"AllocSmall", "Induced", "LowMemory", "Empty", "AllocLarge", "OutOfSpaceSOH", "OutOfSpaceLOH",
        "InducedNotForced", "Internal", "InducedLowMemory", "InducedCompacting", "LowMemoryHost", "PMFullGC",
        "LowMemoryHostBlocking", "BgcTuningSOH", "BgcTuningLOH", "BgcStepping", "InducedAggressive"}},
      {"GcType", {"NonConcurrentGC", "BackgroundGC", "ForegroundGC"}},
      {"SuspendReason",
       {"SuspendOther", "SuspendForGC", "SuspendForAppDomainShutdown", "SuspendForCodePitching", "SuspendForShutdown",
        "SuspendForDebugger", "SuspendForGCPrep", "SuspendForDebuggerSweep"}},
      {"AllocationKind", {"Small", "Large", "Pinned"}},
      {"SegmentType", {"SmallObjectHeap", "LargeObjectHeap", "ReadOnlyHeap", "PinnedObjectHeap"}},
      {"ContentionFlags", {"Managed", "Native"}},
      {"SampleType", {"Error", "External", "Managed"}},
      {"Tier",
       {"Unknown", "MinOptJitted", "Optimized", "QuickJitted", "OptimizedTier1", "OptimizedTier1OSR",
        "QuickJittedInstrumented", "OptimizedTier1Instrumented"}}};
  return kLabels.at(enumeration);
}

}  // namespace heaproot::traces
