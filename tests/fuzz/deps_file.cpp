// An application's .deps.json.
#include "heapgraph/origin/deps_file.h"

#include "tests/fuzz/targets.h"

namespace heaproot::fuzz {
namespace {

bool run_deps_file(ByteView input) { return parse_deps_file(as_text(input)).has_value(); }

std::vector<std::string> deps_file_seeds() {
  return {R"({"runtimeTarget": {"name": "net"},
              "targets": {"net": {
                "Shop/1": {"runtime": {"Shop.dll": {}}},
                "Log/2": {"runtimeTargets": {"runtimes/unix/Log.dll": {"assemblyVersion": "2.0.0.0"}}}}},
              "libraries": {"Shop/1": {"type": "project"}, "Log/2": {"type": "package"}}})"};
}

}  // namespace

Target deps_file_target() { return {"deps_file", run_deps_file, deps_file_seeds}; }

}  // namespace heaproot::fuzz
