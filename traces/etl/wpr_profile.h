#pragma once

#include <string_view>

namespace heaproot::traces {

/// For Windows Performance Recorder: the events that the readers and analyses use.
inline constexpr std::string_view kWprProfile = R"(<?xml version="1.0" encoding="utf-8"?>
<!-- wpr -start heaproot.wprp!heaproot -filemode, and later wpr -stop app.etl. It has not been run on Windows. -->
<WindowsPerformanceRecorder Version="1.0">
  <Profiles>
    <SystemCollector Id="KernelCollector" Name="NT Kernel Logger">
      <BufferSize Value="1024" />
      <Buffers Value="128" />
    </SystemCollector>
    <EventCollector Id="RuntimeCollector" Name="heaproot">
      <BufferSize Value="1024" />
      <Buffers Value="128" />
    </EventCollector>
    <SystemProvider Id="Kernel">
      <Keywords>
        <Keyword Value="ProcessThread" />
        <Keyword Value="Loader" />
        <Keyword Value="SampledProfile" />
        <Keyword Value="CSwitch" />
      </Keywords>
      <Stacks>
        <Stack Value="SampledProfile" />
        <Stack Value="CSwitch" />
      </Stacks>
    </SystemProvider>
    <!-- The runtime: GC, loader, JIT, contention, exceptions, the thread pool, and its own stacks. -->
    <EventProvider Id="Runtime" Name="e13c0d23-ccbc-4e12-931b-d9cc2eee27e4" Level="5">
      <Keywords>
        <Keyword Value="0x4001C019" />
      </Keywords>
    </EventProvider>
    <!-- The names of the methods that were compiled before the recording. -->
    <EventProvider Id="Rundown" Name="a669021c-c450-4609-a035-5af59af4df18" Level="5" CaptureStateOnly="true">
      <CaptureStateOnSave>
        <Keyword Value="0x118" />
      </CaptureStateOnSave>
    </EventProvider>
    <Profile Id="heaproot.Verbose.File" Name="heaproot" Description="For heaproot" DetailLevel="Verbose" LoggingMode="File">
      <Collectors>
        <SystemCollectorId Value="KernelCollector">
          <SystemProviderId Value="Kernel" />
        </SystemCollectorId>
        <EventCollectorId Value="RuntimeCollector">
          <EventProviders>
            <EventProviderId Value="Runtime" />
            <EventProviderId Value="Rundown" />
          </EventProviders>
        </EventCollectorId>
      </Collectors>
    </Profile>
  </Profiles>
</WindowsPerformanceRecorder>
)";

}  // namespace heaproot::traces
