#include "tests/support/trace_bytes.h"

#include <fstream>

#include "base/cursor.h"
#include "reports/render/row_stream.h"
#include "reports/traces/payload_json.h"
#include "traces/input/trace_file.h"

namespace heaproot::testing {
namespace {

class CollectingSink final : public traces::EventSink {
 public:
  Needs needs() const override { return {.foreign_schemas = true}; }
  bool wants(const traces::EventType& type) override { return type.meaning != traces::Meaning::StackWalk; }
  void on_event(const traces::Event& event) override {
    events.push_back({event.type->provider + '/' + event.type->name, event.time,
                      compact_json(payload_json(read_event_fields(event, true))), std::string(as_text(event.stack))});
  }

  std::vector<SeenEvent> events;
};

}  // namespace

SeenTrace read_trace_bytes(const std::string& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  CollectingSink sink;
  Result<traces::TraceFacts> facts = traces::read_trace_file(path, sink, {});
  return {std::move(facts), std::move(sink.events)};
}

}  // namespace heaproot::testing
