#include "monitor/survivor_recording.h"

#include "monitor/recording.h"

namespace heaproot {

Result<std::unique_ptr<SurvivorRecording>> SurvivorRecording::start(uint32_t pid, const std::string& path) {
  HR_TRY(providers, traces::profile_providers("survivors"));
  auto recording = std::make_unique<SurvivorRecording>();
  SurvivorRecording& self = *recording;
  const std::future<void> begun = self.begun_.get_future();
  const traces::SessionOptions session{
      .pid = pid, .providers = providers, .should_stop = [&self] { return self.stopping_.load(); }};
  self.recorded_ = std::async(std::launch::async, [&self, session, path] {
    return record_trace(session, path, {}, [&](const std::string&) { self.begun_.set_value(); });
  });
  while (begun.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    if (self.recorded_.wait_for(std::chrono::seconds(0)) != std::future_status::ready ||
        begun.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      continue;
    return tl::unexpected(self.recorded_.get().error());
  }
  return recording;
}

Result<RecordedTrace> SurvivorRecording::finish() {
  stop();
  return recorded_.get();
}

}  // namespace heaproot
