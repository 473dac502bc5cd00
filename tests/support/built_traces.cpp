#include "tests/support/built_traces.h"

namespace heaproot::testing {

using namespace std::string_literals;

const std::string kRuntimeGuid = "\x23\x0d\x3c\xe1\xbc\xcc\x12\x4e\x93\x1b\xd9\xcc\x2e\xee\x27\xe4";
const std::string kShopGuid(16, 'S');

std::string etw_event(const std::string& provider, uint16_t id, uint8_t version, uint32_t thread, uint64_t ticks,
                      const TraceBytes& payload, const std::string& schema) {
  TraceBytes extended;
  if (!schema.empty()) extended.put(0, 2).put(11, 2).put(0, 2).put(schema.size() + 2, 2).put(0, 2).raw(schema).pad(8);
  TraceBytes out;
  out.put(80 + extended.bytes.size() + payload.bytes.size(), 2).put(0xC013, 2).put(schema.empty() ? 0 : 1, 4);
  out.put(thread, 4).put(7, 4).put(ticks, 8).raw(provider).put(id, 2).put(version, 1).put(0, 37);
  return out.raw(extended.bytes).raw(payload.bytes).pad(8).bytes;
}

std::string etw_tick(uint32_t thread, uint64_t ticks, std::string_view type) {
  return etw_event(kRuntimeGuid, 10, 2, thread, ticks,
                   TraceBytes().put(0, 10).put(100'000, 8).put(0, 8).text(type).put(0, 4));
}

std::string etw_stack(uint32_t thread, uint64_t ticks, uint64_t address) {
  return etw_event(kRuntimeGuid, 82, 0, thread, ticks, TraceBytes().put(0, 4).put(1, 4).put(address, 8));
}

std::string etw_method(uint16_t id, uint64_t ticks, uint64_t address, std::string_view name) {
  return etw_event(
      kRuntimeGuid, id, 1, 9, ticks,
      TraceBytes().put(0, 16).put(address, 8).put(16, 4).put(0, 8).text("Shop.Cart").text(name).text("").put(0, 2));
}

std::string etw_buffer(const std::string& records, bool compressed) {
  TraceBytes body;
  for (size_t start = 0; start < records.size(); start += 32)
    body.put(0, compressed ? 4 : 0).raw(records.substr(start, 32));
  TraceBytes out;
  out.put(72 + body.bytes.size(), 4).put(0, 40).put(3, 4).put(72 + records.size(), 4).put(compressed ? 0x40 : 0, 20);
  return out.raw(body.bytes).bytes;
}

std::string etl_of(const std::vector<std::string>& buffers, uint32_t lost_events) {
  TraceBytes header;
  header.put(0xC0020002, 4).put(32 + 280, 4).put(0, 24);
  header.put(0, 16).put(1, 8).put(0, 12).put(buffers.size() + 1, 4).put(0, 4).put(8, 4).put(lost_events, 4);
  header.put(0, 4 + 16 + 176 + 8).put(1'000'000, 8).put(0, 8).put(1, 4).put(0, 4);
  std::string file = etw_buffer(header.bytes);
  for (const std::string& buffer : buffers) file += buffer;
  return file;
}

std::string allocating_etl() {
  return etl_of(
      {etw_buffer(etw_tick(2, 21, "Shop.Line") + etw_stack(1, 22, 0x1004) + etw_method(144, 30, 0x1000, "Add") +
                      etw_method(143, 31, 0x1000, "Clear") + etw_tick(1, 40, "Shop.Note") + etw_stack(1, 41, 0x1004),
                  true),
       etw_buffer(etw_method(143, 10, 0x1000, "Add") + etw_tick(1, 20, "Shop.Order"))});
}

std::string switching_etl() {
  constexpr uint64_t kKernel = 0xFFFF'F800'0000'1000;
  const auto kernel_event = [](uint16_t hook, uint64_t ticks, const TraceBytes& payload) {
    return TraceBytes()
        .put(2, 2)
        .put(0xC011, 2)
        .put(16 + payload.bytes.size(), 2)
        .put(hook, 2)
        .put(ticks, 8)
        .raw(payload.bytes)
        .pad(8)
        .bytes;
  };
  const auto stack_of = [](uint64_t ticks) { return TraceBytes().put(ticks, 8).put(7, 4).put(5, 4); };
  std::string records = kernel_event(0x0501, 1'000'010, TraceBytes().put(7, 4).put(5, 4)) +
                        etw_method(143, 1'000'020, 0x1000, "Add") + etw_method(143, 1'000'030, 0x2000, "Save");
  for (const uint64_t ticks : {1'001'000, 1'002'000}) {
    records += kernel_event(0x0F2E, ticks, TraceBytes().put(kKernel, 8).put(5, 4).put(1, 4));
    records += kernel_event(0x1820, ticks + 1, stack_of(ticks).put(kKernel, 8));
  }
  records += kernel_event(0x1826, 1'002'500, stack_of(1'002'000).put(0xAB, 8));
  records += kernel_event(0x0524, 1'003'000, TraceBytes().put(0, 4).put(5, 4));
  records += kernel_event(0x0524, 1'028'400, TraceBytes().put(5, 4).put(0, 4));
  records += kernel_event(0x1820, 1'028'401, stack_of(1'028'400).put(kKernel, 8).put(0x2004, 8));
  records += kernel_event(0x1824, 1'030'000, TraceBytes().put(0xAB, 8).put(0x1004, 8));
  return etl_of({etw_buffer(records)});
}

std::string described_etl() {
  const auto chunk = [](uint16_t number, std::string_view xml) {
    return etw_event(kShopGuid, 0xFFFE, 1, 1, 50, TraceBytes().put(0, 4).put(2, 2).put(number, 2).raw(xml));
  };
  // An array of structs with a string and a one-byte boolean, and then a number in hex.
  const std::string schema = "\0Basket\0lines\0\xD8\x02name\0\x02gift\0\x84\x03"s + "code\0\x14"s;
  return etl_of({etw_buffer(
      etw_event(kShopGuid, 3, 0, 1, 10, TraceBytes().text("/cart").put(2, 4).put(0xBEEF, 2)) +
      etw_event(kShopGuid, 0, 0, 1, 20,
                TraceBytes().put(2, 2).text("a", 1).put(1, 1).text("b", 1).put(0, 1).put(255, 4), schema) +
      chunk(0,
            R"(<provider name="Shop" guid=""><event value="3" version="0" task="Request" opcode="win:Start" templ)") +
      chunk(1, R"(ate="T"/><template tid="T"><data name="url" inType="win:UnicodeString"/>
                  <data name="size" inType="win:UInt32"/><data name="body" inType="win:Binary" length="size"/>)"))});
}

std::string nettrace_row(uint32_t type, uint32_t sequence, uint64_t thread, uint64_t ticks, const TraceBytes& payload) {
  TraceBytes out;
  out.put(0, 4)
      .put(type, 4)
      .put(sequence, 4)
      .put(thread, 8)
      .put(thread, 8)
      .put(0, 4)
      .put(1, 4)
      .put(ticks, 8)
      .put(0, 32);
  return out.put(payload.bytes.size(), 4).raw(payload.bytes).pad(4).bytes;
}

std::string nettrace_of(const std::string& type_rows, const std::string& event_rows) {
  TraceBytes file;
  const auto object = [&](std::string_view name, const std::string& content) {
    file.raw("\5\5\1").put(2, 4).put(2, 4).put(name.size(), 4).raw(name).raw("\6");
    if (name != "Trace") file.put(content.size(), 4).pad(4);
    file.raw(content).raw("\6");
  };
  const std::string heading = TraceBytes().put(20, 20).bytes;
  file.raw("Nettrace").put(20, 4).raw("!FastSerialization.1");
  object("Trace", TraceBytes().put(0, 24).put(1'000'000, 8).put(8, 4).put(7, 12).bytes);
  object("MetadataBlock", heading + type_rows);
  object("StackBlock", TraceBytes().put(1, 4).put(1, 4).put(8, 4).raw("a stack!").bytes);
  object("EventBlock", heading + event_rows);
  object("SPBlock", TraceBytes().put(40, 8).put(1, 4).put(1, 8).put(5, 4).bytes);
  return file.raw("\1").bytes;
}

std::string small_nettrace() {
  TraceBytes type;
  type.put(1, 4).text("Shop").put(5, 4).text("Sale").put(0, 16).put(1, 4).put(1, 4);
  type.put(1, 4).put(9, 4).text("id").text("item");
  return nettrace_of(nettrace_row(0, 0, 0, 0, type), nettrace_row(1, 1, 1, 10, TraceBytes().put(1, 4)) +
                                                         nettrace_row(1, 4, 1, 30, TraceBytes().put(3, 4)) +
                                                         nettrace_row(1, 1, 2, 20, TraceBytes().put(2, 4)));
}

}  // namespace heaproot::testing
