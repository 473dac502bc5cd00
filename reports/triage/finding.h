// One thing that is wrong with a process, or worth knowing about it.
#pragma once

#include "heapgraph/path_step.h"
#include "reports/report.h"

namespace heaproot {

/// From worst to least. Only a note is no alarm.
enum class Severity : uint8_t { Critical, Warning, Note };

enum class Confidence : uint8_t {
  /// The dump shows it.
  Certain,
  /// Sound programs rarely look like this.
  Likely,
  /// One dump cannot tell it from a design that is meant so.
  Possible,
};

struct Finding {
  /// The spelling in JSON, which never changes.
  std::string code;
  Severity severity = Severity::Warning;
  Confidence confidence = Confidence::Certain;
  /// A field, a type or a method.
  std::string subject;
  /// One sentence.
  std::string message;
  Bytes bytes = 0;
  uint64_t count = 0;
  /// From a root to where most of it is held. May be empty.
  RetentionPath path;
  std::vector<std::string> evidence;
  std::string advice;
  /// Further members for JSON.
  Json data = Json::object();
};

using Findings = std::vector<Finding>;

}  // namespace heaproot
