// Finds the type of each record of an .etl file.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "traces/etl/etl_records.h"
#include "traces/event.h"

namespace heaproot::traces {

class EtlTypes {
 public:
  explicit EtlTypes(EventSink& sink) : sink_(sink) {}

  /// Takes note of manifests and of the schemas that merging adds. They may come after their events, so the records of
  /// the whole file pass through here before any reaches `type_of`.
  void learn(const EtlRecord& record);

  /// It lasts as long as this object.
  const EventType& type_of(const EtlRecord& record);

 private:
  using ManifestKey = std::tuple<Guid, uint32_t, uint32_t>;

  void add_manifest_chunk(const EtlRecord& record);
  void add_description(const Guid& provider, EventType type);
  EventType describe(const EtlRecord& record) const;

  EventSink& sink_;
  std::unordered_map<std::string, EventType> types_;
  std::string key_;
  /// By provider, id and version.
  std::map<ManifestKey, EventType> described_;
  std::map<Guid, std::string> provider_names_;
  /// The chunks so far, by provider and process.
  std::map<std::pair<Guid, uint32_t>, std::map<uint16_t, std::string>> manifests_;
};

}  // namespace heaproot::traces
