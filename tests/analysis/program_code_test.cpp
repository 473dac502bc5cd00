#include "analysis/sites/program_code.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace heaproot {
namespace {

TEST(ProgramCode, NeedsEveryLibraryThatCanSeeTheApplication) {
  const auto assembly = [](const std::string& name, Origin origin, std::vector<std::string> references) {
    return AssemblyOrigin{name, origin, {}, {"/missing/" + name + ".dll", 0, "01"}, std::move(references)};
  };
  const std::vector<AssemblyOrigin> assemblies = {
      assembly("AddOnOfPlugin", Origin::Library, {"Plugin"}), assembly("Logging", Origin::Library, {}),
      assembly("Plugin", Origin::Library, {"Logging", "Shop"}), assembly("Shop", Origin::Application, {"Logging"})};
  BinaryFinder finder({});
  EXPECT_THAT(read_program_code(assemblies, finder).unread(),
              ::testing::ElementsAre("AddOnOfPlugin", "Plugin", "Shop"));
}

}  // namespace
}  // namespace heaproot
