#include "analysis/sites/repository_paths.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/scratch_folder.h"

namespace heaproot {
namespace {

TEST(RepositoryPaths, FindAFileHoweverTheBuildSpeltIt) {
  const testing::ScratchFolder folder;
  const std::filesystem::path root = folder.path("repository");
  for (const char* file :
       {".git/HEAD", "src/Shop/Cart.cs", "src/Shop/Program.cs", "src/Admin/Program.cs", "Program.cs", "ci/run"}) {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file).put('x');
  }
  RepositoryPaths paths(root / "ci");
  EXPECT_EQ(paths.find((root / "src/Shop/Cart.cs").string()), "src/Shop/Cart.cs");
  EXPECT_EQ(paths.find(R"(D:\a\shop\shop\src\Shop\Cart.cs)"), "src/Shop/Cart.cs");
  EXPECT_EQ(paths.find("/_/src/Shop/Deleted.cs"), "src/Shop/Deleted.cs");
  EXPECT_EQ(paths.find("/app/Cart.cs"), "src/Shop/Cart.cs");
  EXPECT_EQ(paths.find("/app/Admin/Program.cs"), "src/Admin/Program.cs");
  EXPECT_EQ(paths.find("/app/Program.cs"), std::nullopt);
  EXPECT_EQ(paths.find("/build/../../../etc/passwd"), std::nullopt);
}

}  // namespace
}  // namespace heaproot
