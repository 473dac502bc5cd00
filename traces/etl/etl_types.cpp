#include "traces/etl/etl_types.h"

#include <fmt/format.h>

#include "traces/etl/etw_schemas.h"
#include "traces/runtime_events.h"
#include "traces/schema_notation.h"

namespace heaproot::traces {
namespace {

constexpr uint16_t kManifestEvent = 0xFFFE;
constexpr uint8_t kEventInfoType = 32;
constexpr std::string_view kMergedMetadata = "bbccf6c1-6cd1-48c4-80ff-839482e37671";

std::string builtin_provider_name(const Guid& provider) {
  static const std::map<std::string_view, std::string_view> kNames = {
      {"e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", kRuntimeProvider},
      {"a669021c-c450-4609-a035-5af59af4df18", kRundownProvider},
      {"763fd754-7086-4dfe-95eb-c01a46faf4ca", kPrivateProvider},
      {"b3e675d7-2554-4f18-830b-2762732560de", "KernelTraceControl-ImageID"},
      {"9b79ee91-b5fd-41c0-a243-4248e266e9d0", "KernelTraceControl-SysConfig"},
      {kMergedMetadata, "KernelTraceControl-MetaData"}};
  const std::string guid = format_guid(provider);
  const auto known = kNames.find(guid);
  return known == kNames.end() ? guid : std::string(known->second);
}

/// Only the events that say something about processes and their code are decoded.
EventType describe_kernel_event(const EtlRecord& record) {
  enum Group : uint8_t { Header = 0x00, Process = 0x03, Thread = 0x05, Image = 0x14 };
  static const std::map<int, std::string_view> kGroups = {
      {Header, "EventTrace"}, {0x01, "DiskIO"}, {0x02, "Memory"}, {Process, "Process"}, {0x04, "FileIO"},
      {Thread, "Thread"},     {0x06, "TcpIp"},  {0x08, "UdpIp"},  {0x09, "Registry"},   {0x0B, "SystemConfig"},
      {0x0F, "PerfInfo"},     {0x10, "Heap"},   {Image, "Image"}, {0x18, "StackWalk"},  {0x1A, "ALPC"}};
  static const std::map<int, std::string_view> kNames = {
      {0x010A, "DiskIO/Read"},  {0x010B, "DiskIO/Write"},   {0x030A, "Image/Load"},      {0x140A, "Image/Load"},
      {0x1402, "Image/Unload"}, {0x0524, "Thread/CSwitch"}, {0x0F2E, "PerfInfo/Sample"}, {0x1820, "StackWalk/Stack"}};
  const int group = record.id >> 8;
  const auto opcode = static_cast<uint8_t>(record.id);
  const bool is_lifetime = opcode >= 1 && opcode <= 4;
  EventType type{.provider = "Windows Kernel", .id = record.id, .version = record.version, .built_in = true};
  const auto group_name = kGroups.find(group);
  type.set_name(group_name != kGroups.end() ? std::string(group_name->second) : fmt::format("Group({})", group),
                opcode);
  if (const auto name = kNames.find(record.id); name != kNames.end()) type.name = name->second;
  // Starts and Stops are paired by thread, but the kernel logs a process's or a thread's two on different threads.
  type.opcode = Opcode::Other;
  if (record.id == Header) {
    type.fields = parse_schema_notation(
        "BufferSize:u32 Version:u32 ProviderVersion:u32 NumberOfProcessors:u32 EndTime:time TimerResolution:u32 "
        "MaxFileSize:u32 LogFileMode:u32 BuffersWritten:u32 StartBuffers:u32 PointerSize:u32 EventsLost:u32 "
        "CPUSpeed:u32");
  } else if (group == Process && is_lifetime && record.version >= 3) {
    type.meaning = Meaning::ProcessInfo;
    type.fields = parse_schema_notation("UniqueProcessKey:ptr ProcessID:u32 ParentID:u32 SessionID:u32 ExitStatus:i32");
  } else if (group == Thread && is_lifetime) {
    type.fields = parse_schema_notation("ProcessID:u32 ThreadID:u32");
  } else if ((type.name == "Image/Load" || (group == Image && is_lifetime)) && record.version >= 2) {
    type.meaning = Meaning::Image;
    type.fields = parse_schema_notation(
        "ImageBase:ptr ImageSize:size ProcessID:u32 ImageChecksum:u32 TimeDateStamp:u32 Reserved0:u32 DefaultBase:ptr "
        "Reserved1:raw[16] FileName:str");
  }
  return type;
}

}  // namespace

void EtlTypes::add_description(const Guid& provider, EventType type) {
  provider_names_[provider] = type.provider;
  const ManifestKey key{provider, type.id, type.version};
  described_[key] = std::move(type);
}

void EtlTypes::add_manifest_chunk(const EtlRecord& record) {
  Cursor cursor(record.payload, 4);
  const uint16_t count = cursor.u16();
  const uint16_t number = cursor.u16();
  auto& chunks = manifests_[{record.provider, record.pid}];
  chunks[number] = as_text(cursor.take(cursor.remaining()));
  if (chunks.size() < count) return;
  std::string xml;
  for (const auto& chunk : chunks) xml += chunk.second;
  chunks.clear();
  for (EventType& type : describe_by_manifest(xml)) add_description(record.provider, std::move(type));
}

void EtlTypes::learn(const EtlRecord& record) {
  static const Guid kMetadata = *parse_guid(kMergedMetadata);
  if (record.kind == EtlRecord::Kind::Modern && record.id == kManifestEvent) add_manifest_chunk(record);
  if (record.kind != EtlRecord::Kind::Classic || record.opcode != kEventInfoType || record.provider != kMetadata)
    return;
  if (std::optional<EventInfo> info = describe_by_event_info(record.payload))
    add_description(info->provider, std::move(info->type));
}

EventType EtlTypes::describe(const EtlRecord& record) const {
  if (record.kind == EtlRecord::Kind::Kernel) return describe_kernel_event(record);
  EventType type{.provider = builtin_provider_name(record.provider), .id = record.id, .version = record.version};
  const bool is_modern = record.kind == EtlRecord::Kind::Modern;
  if (is_modern && describe_runtime_event(type)) return type;
  if (const auto name = provider_names_.find(record.provider); name != provider_names_.end())
    type.provider = name->second;
  if (const std::string_view name = Cursor(record.traits, 2).c_string(); !name.empty()) type.provider = name;
  if (!record.schema.empty()) {
    describe_by_tracelogging(record.schema, record.opcode, type);
    return type;
  }
  const auto described = described_.find({record.provider, record.id, record.version});
  if (is_modern && described != described_.end()) return described->second;
  type.set_name(record.id == kManifestEvent ? "ManifestData" : "", is_modern ? 0 : record.opcode);
  return type;
}

const EventType& EtlTypes::type_of(const EtlRecord& record) {
  key_.assign({static_cast<char>(record.kind), static_cast<char>(record.id), static_cast<char>(record.id >> 8),
               static_cast<char>(record.version), static_cast<char>(record.opcode)});
  key_.append(as_text(record.provider)).append(as_text(record.schema));
  const auto [entry, is_new] = types_.try_emplace(key_);
  if (is_new) {
    entry->second = describe(record);
    entry->second.wanted = sink_.wants(entry->second);
  }
  return entry->second;
}

}  // namespace heaproot::traces
