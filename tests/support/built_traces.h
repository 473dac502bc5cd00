// Small traces, built from the formats' specifications. A tick is a microsecond.
#pragma once

#include "tests/support/trace_bytes.h"

namespace heaproot::testing {

extern const std::string kRuntimeGuid;

std::string etw_event(const std::string& provider, uint16_t id, uint8_t version, uint32_t thread, uint64_t ticks,
                      const TraceBytes& payload, const std::string& schema = "");
std::string etw_tick(uint32_t thread, uint64_t ticks, std::string_view type);
std::string etw_buffer(const std::string& records, bool compressed = false);
std::string etl_of(const std::vector<std::string>& buffers, uint32_t lost_events = 0);

/// Two processors, whose buffers are out of order. Thread 1 moves between an event and its stack, and the code at
/// 0x1000 is replaced.
std::string allocating_etl();
/// A thread is sampled twice in the kernel before its stack in user mode comes, as a key. Then it waits for 25 ms.
std::string switching_etl();
/// With a manifest, and an event that describes itself.
std::string described_etl();

std::string nettrace_row(uint32_t type, uint32_t sequence, uint64_t thread, uint64_t ticks, const TraceBytes& payload);
/// Version 4, with uncompressed rows.
std::string nettrace_of(const std::string& type_rows, const std::string& event_rows);
/// Thread 1 has lost two events before its second, and one after it.
std::string small_nettrace();

}  // namespace heaproot::testing
