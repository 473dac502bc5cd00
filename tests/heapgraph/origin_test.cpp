#include <gmock/gmock.h>

#include <map>

#include "heapgraph/input/open_input.h"
#include "heapgraph/origin/app_patterns.h"
#include "heapgraph/origin/graph_origins.h"
#include "heapgraph/origin/source_roots.h"

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;

/// "application same_key".
std::string verdict_on(const OriginClassifier& classifier, const AssemblyClues& assembly) {
  const AssemblyOrigin found = classifier.classify(assembly);
  return std::string(origin_name(found.origin)) + " " + std::string(evidence_name(found.evidence));
}

OriginClassifier classifier_of(const AssemblyClues& entry) { return OriginClassifier(entry.name, {&entry, 1}); }

std::string key_of_dotnet() { return std::string(32, '\0') + "\x07\xd1\xfa\x57\xc4\xae\xd9\xf0"; }

constexpr std::string_view kShopDeps = R"({
  "runtimeTarget": {"name": "net"},
  "targets": {"net": {
    "Shop/1.0": {"runtime": {"Shop.dll": {}}},
    "Ledger/1.0": {"runtime": {"Ledger.dll": {"assemblyVersion": "1.0.0.0"}}},
    "Shop.Sdk/2.0": {"runtime": {"lib/net8.0/Shop.Sdk.dll": {"assemblyVersion": "2.0.0.0"}}},
    "Loose/1.0": {"runtime": {"Loose.dll": {}}}}},
  "libraries": {"Shop/1.0": {"type": "project"}, "Ledger/1.0": {"type": "project"},
                "Shop.Sdk/2.0": {"type": "package"}, "Loose/1.0": {"type": "reference"}}})";

TEST(Origin, EachKindOfEvidenceDecidesInItsTurn) {
  const OriginClassifier shop =
      classifier_of({.name = "Shop.Web", .public_key = "", .pdb_path = "/home/ann/shop/Web/obj/Shop.Web.pdb"});
  const std::vector<std::pair<AssemblyClues, std::string>> cases = {
      {{.name = "Shop.Web"}, "application entry_assembly"},
      {{.name = "Shop.Proxies", .is_emitted = true}, "library emitted"},
      {{.name = "Odd", .path = R"(C:\dotnet\shared\Microsoft.NETCore.App\8.0.1\Odd.dll)"},
       "framework shared_framework"},
      {{.name = "Shop.Sdk", .path = "/home/ann/.nuget/packages/shop.sdk/1.0/Shop.Sdk.dll"}, "library package_cache"},
      {{.name = "System.Text.Json", .public_key = key_of_dotnet()}, "framework microsoft_key"},
      {{.name = "Ledger", .public_key = "key", .pdb_path = "/home/ann/shop/Ledger/obj/Ledger.pdb"},
       "application same_source_root"},
      {{.name = "Shop.Contracts", .public_key = "key"}, "application same_name"},
      {{.name = "Shopify", .public_key = "key", .has_pdb_beside = true}, "library other_key"},
      {{.name = "Akka.Remote", .public_key = "", .has_pdb_beside = true}, "library known_name"},
      {{.name = "System.Reactive.Linq"}, "library known_name"},
      {{.name = "WindowsBase"}, "framework known_name"},
      {{.name = "Plugin", .pdb_path = "/home/bob/plugin/obj/Plugin.pdb", .has_pdb_beside = true},
       "application pdb_beside"},
      {{.name = "Rare", .pdb_path = "/_/src/Rare/obj/Rare.pdb"}, "library other_source_root"},
      {{.name = "Plugin", .public_key = ""}, "application none"},
  };
  for (const auto& [assembly, expected] : cases) EXPECT_EQ(verdict_on(shop, assembly), expected) << assembly.name;
}

TEST(Origin, ASharedKeyCountsUnlessItIsMicrosofts) {
  EXPECT_EQ(verdict_on(classifier_of({.name = "Shop", .public_key = "key"}), {.name = "Ledger", .public_key = "key"}),
            "application same_key");
  const OriginClassifier tool = classifier_of({.name = "Microsoft.Tool", .public_key = key_of_dotnet()});
  EXPECT_EQ(verdict_on(tool, {.name = "System.Linq", .public_key = key_of_dotnet()}), "framework microsoft_key");
  EXPECT_EQ(verdict_on(tool, {.name = "Microsoft.Tool.Core", .public_key = key_of_dotnet()}), "application same_name");
}

TEST(Origin, AProgramNamedLikeOthersCodeClaimsOnlyItsOwnFamily) {
  for (const std::string vendor : {"Microsoft", "System", "Serilog", "Microsoft.AspNetCore"}) {
    const OriginClassifier classifier(vendor + ".eShop.Web");
    EXPECT_EQ(verdict_on(classifier, {.name = vendor + ".eShop.Web"}), "application entry_assembly");
    EXPECT_EQ(verdict_on(classifier, {.name = vendor + ".eShop.Core"}), "application same_name");
    EXPECT_NE(classifier.classify({.name = vendor + ".Other"}).origin, Origin::Application) << vendor;
  }
}

TEST(Origin, UnderAHostTheTestsAreTheMainAssembly) {
  const std::vector<AssemblyClues> loaded = {{.name = "testhost", .public_key = key_of_dotnet()},
                                             {.name = "xunit.execution.dotnet", .references = {"xunit.core"}},
                                             {.name = "Shop.Specs", .public_key = "", .references = {"xunit.core"}}};
  const OriginClassifier classifier("testhost", loaded);
  EXPECT_EQ(verdict_on(classifier, loaded[0]), "library host");
  EXPECT_EQ(verdict_on(classifier, loaded[1]), "library known_name");
  EXPECT_EQ(verdict_on(classifier, loaded[2]), "application hosted_assembly");
  EXPECT_EQ(verdict_on(classifier, {.name = "Shop"}), "application same_name");
  EXPECT_EQ(verdict_on(OriginClassifier("pwsh"), {.name = "Module", .public_key = "key"}), "library other_key");
}

TEST(Origin, ADepsFileCountsOnlyIfItFits) {
  std::vector<AssemblyClues> loaded = {{.name = "Shop", .path = "/app/Shop.dll"},
                                       {.name = "Shop.Sdk", .path = "/app/Shop.Sdk.dll", .version = "3.0.0.0"}};
  const DepsFile deps = parse_deps_file(kShopDeps).value();
  OriginClassifier classifier("Shop", loaded);
  EXPECT_FALSE(OriginClassifier("Other").accept_deps(deps, {}));
  EXPECT_FALSE(classifier.accept_deps(deps, loaded));
  EXPECT_EQ(verdict_on(classifier, loaded[1]), "application same_name");

  loaded[1].version = "2.0.0.0";
  loaded.push_back({.name = "Ledger", .path = "/app/plugins/Ledger.dll", .version = "9.0.0.0", .public_key = "key"});
  EXPECT_TRUE(classifier.accept_deps(deps, loaded));
  EXPECT_EQ(verdict_on(classifier, loaded[1]), "library deps_package");
  EXPECT_EQ(verdict_on(classifier, loaded[2]), "application deps_project");
  EXPECT_EQ(verdict_on(classifier, {.name = "Loose"}), "application none");
}

TEST(Origin, OtherTextIsNoDepsFile) {
  for (const std::string& text :
       {std::string(), std::string("[1]"), std::string(R"({"targets": {"": {"a": 1}}, "libraries": []})"),
        std::string(100'000, '['), std::string(kShopDeps) + std::string(kLargestDepsFile, ' ')})
    EXPECT_FALSE(parse_deps_file(text));
}

TEST(Origin, CommonRootsSayNothing) {
  using enum SourceRoots;
  EXPECT_EQ(compare_source_roots(R"(D:\a\shop\shop\src\A\obj\A.pdb)", R"(d:\a\shop\shop\lib\B\obj\B.pdb)"), Same);
  EXPECT_EQ(compare_source_roots("/home/runner/work/shop/A/obj/A.pdb", "/home/runner/work/akka/B/obj/B.pdb"),
            Different);
  EXPECT_EQ(compare_source_roots("/src/A/obj/A.pdb", "/_/src/B/obj/B.pdb"), Different);
  EXPECT_EQ(compare_source_roots("/_/src/Core/obj/A.pdb", "/_/src/Core/obj/B.pdb"), Unknown);
  EXPECT_EQ(compare_source_roots("/src/A/obj/A.pdb", "/src/B/obj/B.pdb"), Unknown);
  EXPECT_EQ(compare_source_roots("/src/obj/Release/A.pdb", "/src/obj/Release/B.pdb"), Unknown);
  EXPECT_EQ(compare_source_roots(R"(D:\a\1\s\A\obj\A.pdb)", R"(D:\a\1\s\B\obj\B.pdb)"), Unknown);
  EXPECT_EQ(compare_source_roots("/home/ann/A/obj/A.pdb", "B.pdb"), Unknown);
}

/// As version 2 of the snapshot format has it.
HeapGraph graph_without_origins() {
  const auto type = [](const std::string& name, const std::string& assembly, bool flagged, std::vector<Link> links) {
    return TypeInfo{
        .name = name, .source_name = name, .assembly = assembly, .in_application = flagged, .links = std::move(links)};
  };
  const auto field = [](const std::string& owner, bool flagged) {
    return Link{LinkKind::Field, "f", owner, "f", flagged};
  };
  HeapGraph graph;
  graph.types = {
      type("Shop.Sink", "Shop", true, {field("Shop.Sink", true), field("Serilog.Core.SinkBase", true)}),
      type("Serilog.Core.Logger", "Serilog", true, {}),
      type("System.Reactive.Subject", "System.Reactive", false, {field("System.Collections.ArrayList", false)}),
      type("System.String", "System.Private.CoreLib", false, {}),
      type("async Serilog.Core.Logger.FlushAsync", "System.Private.CoreLib", true, {})};
  graph.roots = {{.declaring_type = "Serilog.Log", .in_application = true},
                 {.declaring_type = "Program", .in_application = true},
                 {.declaring_type = "Interop+Sys"}};
  return graph;
}

TEST(Origin, OldSnapshotsAreClassifiedByNames) {
  HeapGraph graph = graph_without_origins();
  recover_origins(graph, "Shop");
  const auto origins = [](const auto& list) {
    std::string initials;
    for (const auto& code : list) initials += origin_name(origin_of(code)).front();
    return initials;
  };
  EXPECT_EQ(origins(graph.types), "allfl");
  EXPECT_EQ(origins(graph.types[0].links), "al");
  EXPECT_EQ(origins(graph.types[2].links), "f");
  EXPECT_EQ(origins(graph.roots), "laf");
  EXPECT_EQ(graph.roots[0].assembly, "Serilog");

  apply_app_patterns({"serilog.*", "!Serilog.Core", "!Sh*p"}, graph);
  EXPECT_EQ(origins(graph.types), "lllfl");
  EXPECT_EQ(origins(graph.roots), "aaf");
  EXPECT_EQ(*find_assembly(graph.assemblies, "Serilog"),
            (AssemblyOrigin{"Serilog", Origin::Application, OriginEvidence::AppOption}));
}

HeapGraph stored_shop(const std::string& file) {
  return open_heap_input(HEAPROOT_FIXTURES "/dumps/" + file, {}).value()->graph().value();
}

TEST(Origin, EveryFormatAgreesWithTheDump) {
  const auto origins = [](const HeapGraph& graph) {
    std::map<std::string, Origin> found;
    for (const TypeInfo& type : graph.types) {
      found[type.name] = origin_of(type);
      for (const Link& link : type.links) found[type.name + " " + link.path] = origin_of(link);
    }
    for (const Root& root : graph.roots) found[root.declaring_type + "." + root.name] = origin_of(root);
    return found;
  };
  const auto expected = origins(stored_shop("shop-before.core.zst"));
  EXPECT_EQ(expected.at("Shop.PriceFeed.PriceChanged"), Origin::Application);
  for (const char* file : {"shop-v1.hrsnap", "shop-v2.hrsnap", "shop-v3.hrsnap"})
    EXPECT_EQ(origins(stored_shop(file)), expected) << file;
}

TEST(Origin, ReadonlyFieldsAreKnownFromDumpsAndSnapshots) {
  for (const char* file : {"shop-before.core.zst", "shop-v3.hrsnap"}) {
    const HeapGraph graph = stored_shop(file);
    std::map<std::string, bool> is_readonly;
    for (const TypeInfo& type : graph.types) {
      for (const Link& link : type.links) is_readonly[link.declaring_type + "." + link.path] = link.is_readonly;
    }
    for (const Root& root : graph.roots) is_readonly[root.declaring_type + "." + root.name] = root.is_readonly;
    EXPECT_FALSE(is_readonly.at("Shop.PriceFeed.PriceChanged"));
    EXPECT_TRUE(is_readonly.at("Shop.Program.s_quotes"));
    EXPECT_TRUE(is_readonly.at("Shop.CartSession._state"));
    EXPECT_FALSE(is_readonly.at("System.MulticastDelegate._invocationList"));
  }
}

TEST(Origin, APatternThatMatchesNothingIsReported) {
  const auto input =
      open_heap_input(HEAPROOT_FIXTURES "/dumps/shop-v2.hrsnap", {.app_patterns = {"Shpo.*", "Fixtures", "Shop"}})
          .value();
  ASSERT_TRUE(input->graph());
  const Warnings warnings = input->warnings();
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings.front().message,
              HasSubstr("'Shpo.*' matches no assembly and no namespace; the nearest is Shop"));
}

}  // namespace
}  // namespace heaproot::testing
