// The libraries are built here, by clang and lld-link. Crashes of real processes are in tests/real/test_crashes.py.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "base/cursor.h"
#include "base/text.h"
#include "dumpreader/symbols/symbol_search.h"
#include "dumpreader/symbols/symbolizer.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

constexpr Address kImageBase = 0x7ffa00000000;
constexpr Bytes kCodeStart = 0x1000;
constexpr std::string_view kCheckoutSource = HEAPROOT_FIXTURES "/Crash/native/checkout.c";

uint32_t marked_line(const std::string& marker) {
  const std::string text = read_whole(std::string(kCheckoutSource));
  return 1 + static_cast<uint32_t>(std::ranges::count(text.substr(0, text.find("// at: " + marker)), '\n'));
}

class NativeSymbols : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_native_symbols()) GTEST_SKIP() << "built without LLVM";
  }

  void run(const std::string& command) const {
    ASSERT_EQ(std::system(fmt::format("cd '{}' && {}", folder.path(), command).c_str()), 0) << command;
  }

  /// Leaves bin/checkout.dll and bin/checkout.pdb. Sections lie in the file where they do in memory.
  void build_dll(const std::string& flags = "-g -gcodeview") {
    run(
        fmt::format("mkdir -p bin && clang-19 --target=x86_64-pc-windows-msvc -O1 {} -c '{}' -o checkout.obj && "
                    "lld-link-19 /dll /noentry /debug /filealign:4096 '/pdbaltpath:D:\\build\\checkout.pdb' "
                    "/out:bin/checkout.dll checkout.obj",
                    flags, kCheckoutSource));
    image = read_whole(folder.path("bin/checkout.dll"));
  }

  /// A process with the DLL loaded, of which a dump holds the first `captured` bytes.
  Target loaded(Bytes captured) const {
    Target target{.os = Os::Windows, .arch = Arch::X64};
    target.memory = std::make_unique<FileAddressSpace>(
        File::open(folder.write("memory", image)).value(),
        std::vector<FileAddressSpace::Extent>{{{kImageBase, kImageBase + captured}, 0}});
    target.modules = {{R"(C:\app\checkout.dll)", {kImageBase, kImageBase + image.size()}}};
    return target;
  }

  NativePosition first_function(const Target& target, const std::string& symbols) const {
    return Symbolizer(target, {folder.path(symbols)}).resolve(kImageBase + kCodeStart);
  }

  /// "function:line", and after "<" what it was inlined into, for every byte of code that has a name.
  std::set<std::string> all_positions() const {
    const Target target = loaded(image.size());
    Symbolizer symbolizer(target, {folder.path("bin")});
    std::set<std::string> found;
    for (Bytes offset = 0; offset < kCodeStart + 0x200; ++offset) {
      std::string text;
      for (const SourceFrame& frame : symbolizer.resolve(kImageBase + offset).frames)
        text += fmt::format("{}{}:{}", text.empty() ? "" : "<", frame.function, frame.line);
      const bool is_padding = offset < kCodeStart || image[offset] == '\xCC';
      EXPECT_TRUE(text.empty() || !is_padding) << offset << " is in no function, but was named " << text;
      if (!text.empty()) found.insert(text);
    }
    return found;
  }

  ScratchFolder folder;
  std::string image;
};

TEST_F(NativeSymbols, PdbGivesFunctionsLinesAndInlining) {
  build_dll();
  const auto at = [](const std::string& name) { return fmt::format("{}:{}", name, marked_line(name)); };
  EXPECT_THAT(all_positions(),
              IsSupersetOf({at("store_total"), at("divide"), at("trap"), at("read_price") + "<" + at("read_inlined")}));
  EXPECT_EQ(base_name(first_function(loaded(image.size()), "bin").frames.at(0).file), "checkout.c");
}

TEST_F(NativeSymbols, PublicSymbolsNameOnlyTheirOwnFunctions) {
  build_dll("-ffunction-sections");
  EXPECT_THAT(all_positions(), ElementsAre("divide:0", "read_inlined:0", "trap:0", "write_null:0"));
  // In one section, nothing tells where a public function ends and the static one begins.
  build_dll("");
  EXPECT_THAT(all_positions(), ElementsAre());
}

TEST_F(NativeSymbols, ExportsNameNothing) {
  build_dll();
  run("rm bin/checkout.pdb");
  EXPECT_THAT(all_positions(), ElementsAre());
  EXPECT_EQ(first_function(loaded(image.size()), "bin").status, SymbolStatus::NotFound);
}

TEST_F(NativeSymbols, PdbMustHaveTheSignatureAndAge) {
  build_dll();
  Target target = loaded(0);
  EXPECT_EQ(first_function(target, "bin").status, SymbolStatus::UnknownBuild);
  const ByteView record = as_bytes(image).subspan(image.find("RSDS"), 46);
  target.modules[0].codeview = {record.begin(), record.end()};
  EXPECT_EQ(first_function(target, "bin").status, SymbolStatus::Resolved);
  for (size_t changed = 4; changed < 24; ++changed) {
    target.modules[0].codeview = {record.begin(), record.end()};
    target.modules[0].codeview[changed] ^= 2;
    const NativePosition position = first_function(target, "bin");
    EXPECT_EQ(position.status, SymbolStatus::Mismatch);
    EXPECT_THAT(position.note, HasSubstr("another build"));
    EXPECT_THAT(position.frames, ElementsAre());
    EXPECT_EQ(position.offset, kCodeStart);
  }
}

TEST_F(NativeSymbols, SymbolStoreLeadsFromTimestampToImageToPdb) {
  build_dll();
  run("llvm-pdbutil-19 dump --summary bin/checkout.pdb | sed -n 's/.*GUID: //p' | tr -d '{}\\n-' >guid");
  const std::string pdb_key = read_whole(folder.path("guid")) + "1";
  Target target = loaded(0);
  const uint32_t header = Cursor(as_bytes(image), 60).u32();
  NativeModule& module = target.modules[0];
  module.pe_timestamp = Cursor(as_bytes(image), header + 8).u32();
  module.pe_image_size = Cursor(as_bytes(image), header + 80).u32();
  const std::string pe_key = fmt::format("{:08X}{:x}", module.pe_timestamp, module.pe_image_size);
  const auto store = [&](const std::string& root, const std::string& file, const std::string& key) {
    run(fmt::format("install -D bin/{1} {0}/{1}/{2}/{1}", root, file, key));
  };
  store("symstore", "checkout.dll", pe_key);
  store("symstore", "checkout.pdb", pdb_key);
  store("ssqp", "checkout.dll", ascii_lowercase(pe_key));
  store("ssqp", "checkout.pdb", ascii_lowercase(pdb_key));
  store("tiers/ch", "checkout.dll", pe_key);
  store("tiers/ch", "checkout.pdb", pdb_key);
  for (const std::string root : {"symstore", "ssqp", "tiers"}) {
    const NativePosition position = first_function(target, root);
    EXPECT_EQ(position.status, SymbolStatus::Resolved) << root << ": " << position.note;
    EXPECT_EQ(position.build, pdb_key);
  }
  ++module.pe_timestamp;
  EXPECT_EQ(first_function(target, "bin").status, SymbolStatus::Mismatch);
}

TEST_F(NativeSymbols, DamagedFilesNeitherCrashNorHang) {
#ifdef HEAPROOT_SANITIZED
  GTEST_SKIP() << "recovery from a fault in LLVM leaks what LLVM held";
#endif
  build_dll();
  run(fmt::format("clang-19 -D_GNU_SOURCE -g -O1 -shared -fPIC '{}' -o bin/checkout.so", kCheckoutSource));
  std::mt19937 random(11);
  for (const std::string name : {"bin/checkout.pdb", "bin/checkout.so"}) {
    const std::string whole = read_whole(folder.path(name));
    int answers = 0;
    for (int round = 0; round < 300; ++round) {
      std::string bytes = round % 10 == 0 ? whole.substr(0, 1 + random() % whole.size()) : whole;
      for (int left = 8; left > 0;) {
        // Most of either file is padding.
        char& byte = bytes[random() % bytes.size()];
        if (byte == 0) continue;
        byte = static_cast<char>(random() | 1);
        --left;
      }
      const auto file = open_debug_file(folder.write("damaged", bytes));
      if (!file) continue;
      for (Bytes offset = kCodeStart; offset < kCodeStart + 0x200; offset += 7)
        answers += (*file)->frames_at(offset).empty() ? 0 : 1;
      EXPECT_THAT((*file)->definitions_of("Thread"), ElementsAre());
    }
    EXPECT_GT(answers, 0) << name;
  }
}

TEST(SymbolPath, KeepsLocalFoldersOnly) {
  EXPECT_THAT(
      local_symbol_folders(R"(C:\app;SRV*C:\cache*https://symbols.example/x;;cache*/var/cache;srv*\\host\share;)"
                           R"(//host/share;symsrv*symsrv.dll*D:\store*http://symbols.example;srv*;*)"),
      ElementsAre(R"(C:\app)", R"(C:\cache)", "/var/cache", R"(D:\store)"));
}

}  // namespace
}  // namespace heaproot::testing
