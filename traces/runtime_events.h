// The runtime's own events, whose names and fields no trace carries.
#pragma once

#include "traces/event.h"

namespace heaproot::traces {

inline constexpr std::string_view kRuntimeProvider = "Microsoft-Windows-DotNETRuntime";
inline constexpr std::string_view kRundownProvider = "Microsoft-Windows-DotNETRuntimeRundown";
inline constexpr std::string_view kPrivateProvider = "Microsoft-Windows-DotNETRuntimePrivate";
inline constexpr std::string_view kSampleProvider = "Microsoft-DotNETCore-SampleProfiler";
inline constexpr std::string_view kTaskProvider = "System.Threading.Tasks.TplEventSource";
inline constexpr std::string_view kHostingProvider = "Microsoft.AspNetCore.Hosting";
inline constexpr std::string_view kHttpProvider = "System.Net.Http";
inline constexpr std::string_view kBridgeProvider = "Microsoft-Diagnostics-DiagnosticSource";
inline constexpr std::string_view kMetricsProvider = "System.Diagnostics.Metrics";
inline constexpr std::string_view kEventPipeProvider = "Microsoft-DotNETCore-EventPipe";

/// Fills in the rest of `type` from its provider, id and version, if it is one of them.
bool describe_runtime_event(EventType& type);

}  // namespace heaproot::traces
