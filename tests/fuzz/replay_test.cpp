#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::fuzz {
namespace {

TEST(Fuzz, EverySeedIsAccepted) {
  for (const Target& target : all_targets()) {
    const std::vector<std::string> seeds = target.seeds();
    EXPECT_FALSE(seeds.empty()) << target.name;
    for (const std::string& seed : seeds)
      EXPECT_TRUE(target.run(as_bytes(seed))) << target.name << &seed - seeds.data();
  }
}

// A file is named TARGET-WHAT. It is of most use under the sanitizers.
TEST(Fuzz, InputsThatOnceFoundAFaultFindNone) {
  const std::vector<Target> targets = all_targets();
  for (const auto& file : std::filesystem::directory_iterator(HEAPROOT_FIXTURES "/../tests/fuzz/regressions")) {
    const std::string name = file.path().filename();
    const auto target = std::ranges::find(targets, name.substr(0, name.find('-')), &Target::name);
    ASSERT_NE(target, targets.end()) << name;
    EXPECT_NO_THROW(target->run(as_bytes(testing::read_whole(file.path())))) << name;
  }
}

}  // namespace
}  // namespace heaproot::fuzz
