#include "heapgraph/framework/known_assemblies.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"

namespace heaproot {
namespace {

// Each stands for itself and for the names that go on from it with a dot. Words that a team might choose for a project
// of its own, such as "Common" or "Core", do not belong here.
// clang-format off
constexpr auto kLibraryPrefixes = std::to_array<std::string_view>({
    "akka", "amazon", "android", "androidx", "anglesharp", "anonymously hosted dynamicmethods assembly", "antlr4",
    "apache", "ardalis", "asp.versioning", "aspire", "autofac", "autofixture", "automapper", "avalonia", "awssdk",
    "azure", "benchmarkdotnet", "bogus", "bouncycastle", "caliburn", "castle", "closedxml", "communitytoolkit",
    "confluent", "coverlet", "csvhelper", "dapper", "dapr", "datadog", "devexpress", "dnsclient", "documentformat",
    "dotnetty", "dryioc", "duende", "dynamicdata", "dynamicproxygenassembly2", "easynetq", "elastic", "elasticsearch",
    "epplus", "fakeiteasy", "fastendpoints", "fluentassertions", "fluentvalidation", "flurl", "google", "graphql",
    "grpc", "hangfire", "harfbuzzsharp", "hotchocolate", "htmlagilitypack", "humanizer", "hyperion", "icsharpcode",
    "identitymodel", "java", "jetbrains", "jint", "lamar", "litedb", "log4net", "lucene", "mailkit", "mapster",
    "markdig", "marten", "masstransit", "mediatr", "messagepack", "microcom", "microsoft", "mimekit", "mongodb", "mono",
    "moq", "mqttnet", "mstest", "mudblazor", "mysql", "mysqlconnector", "nats", "newrelic", "newtonsoft", "nhibernate",
    "ninject", "nito", "nlog", "nodatime", "npgsql", "nservicebus", "nsubstitute", "nswag", "nuget", "nunit", "nunit3",
    "ocelot", "openiddict", "opentelemetry", "oracle", "orleans", "pipelines.sockets", "polly", "pomelo", "prism",
    "prometheus", "protobuf-net", "quartz", "rabbitmq", "reactiveui", "rebus", "refemit_inmemorymanifestmodule",
    "refit", "restsharp", "scrutor", "sentry", "serilog", "servicestack", "shouldly", "simpleinjector", "sixlabors",
    "skiasharp", "spectre", "splat", "sqlitepclraw", "stackexchange", "swashbuckle", "syncfusion", "telerik",
    "testcontainers", "tmds", "tunit", "winrt", "wolverine", "xamarin", "xunit", "yamldotnet", "yarp", "ziggycreatures",
    // Named like the framework, but made by others or for one product.
    "system.commandline", "system.interactive", "system.io.abstractions", "system.linq.dynamic",
    "system.management.automation", "system.reactive"});
// clang-format on

/// The desktop framework's assemblies whose names do not say so.
constexpr auto kDesktopAssemblies = std::to_array<std::string_view>(
    {"accessibility", "directwriteforwarder", "presentationcore", "presentationframework", "presentationui",
     "reachframework", "uiautomationclient", "uiautomationprovider", "uiautomationtypes", "windowsbase",
     "windowsformsintegration"});

constexpr auto kHostPrograms = std::to_array<std::string_view>(
    {"csi", "dotnet-script", "fsi", "func", "iisexpress", "linqpad", "microsoft.azure.webjobs.script.webhost",
     "microsoft.powershell.globaltool.shim", "nunit-agent", "nunit3-console", "pwsh", "resharpertestrunner",
     "resharpertestrunner32", "resharpertestrunner64", "resharpertestrunnerarm64", "testhost", "vstest.console", "w3wp",
     "xunit.console"});

constexpr auto kHostedApplicationMarks = std::to_array<std::string_view>(
    {"microsoft.azure.webjobs", "microsoft.visualstudio.testplatform.testframework", "mstest.testframework",
     "nunit.framework", "tunit.core", "xunit.core", "xunit.v3.core"});

/// A key's header is the same for all; the first eight bytes of its modulus, read as a number, tell it apart.
constexpr size_t kModulusOffset = 32;
constexpr auto kMicrosoftModuli = std::to_array<uint64_t>({
    0xF0D9AEC457FAD107,  // Token b03f5f7f11d50a3a: .NET.
    0x87677F02E790FCB5,  // 31bf3856ad364e35: Roslyn, PowerShell, WPF and other products.
    0x349B5478CBC4864B,  // cc7b13ffcd2ddd51: .NET's packages.
    0x3849869E6FC7568D,  // 7cec85d7bea7798e: the core library.
    0x40D7A94F04293AF3,  // adb9793829ddae60: ASP.NET Core, EF Core and Microsoft.Extensions.
});
/// The ECMA key, b77a5c561934e089, is a placeholder of this size.
constexpr size_t kEcmaKeySize = 16;

/// The length of the longest of `prefixes` that `name` starts with, or 0.
size_t longest_prefix_of(std::string_view name, std::span<const std::string_view> prefixes) {
  const std::string dotted = ascii_lowercase(name) + '.';
  size_t longest = 0;
  for (const std::string_view prefix : prefixes) {
    if (dotted.starts_with(prefix) && dotted[prefix.size()] == '.') longest = std::max(longest, prefix.size());
  }
  return longest;
}

size_t framework_prefix_of(std::string_view name) {
  if (!is_framework_name(name)) return longest_prefix_of(name, kDesktopAssemblies);
  size_t end = name.find('.');
  while (!is_framework_name(name.substr(0, end))) end = name.find('.', end + 1);
  return std::min(end, name.size());
}

std::string comparable_path(std::string_view path) {
  std::string text = ascii_lowercase(path);
  std::ranges::replace(text, '\\', '/');
  return text;
}

}  // namespace

std::string_view known_name_prefix(std::string_view name) {
  return name.substr(0, std::max(longest_prefix_of(name, kLibraryPrefixes), framework_prefix_of(name)));
}

bool is_named_like_framework(std::string_view name) {
  return framework_prefix_of(name) > longest_prefix_of(name, kLibraryPrefixes);
}

bool is_host_program(std::string_view assembly) {
  const std::string name = ascii_lowercase(assembly);
  // "testhost.x86" is a host, but "TestHost.Orders" is someone's program.
  return std::ranges::any_of(kHostPrograms, [&](std::string_view host) {
    if (!name.starts_with(host)) return false;
    const std::string_view rest = std::string_view(name).substr(host.size());
    return rest.empty() || rest == ".x86" || rest == ".arm64";
  });
}

bool marks_hosted_application(std::string_view referenced_assembly) {
  return std::ranges::count(kHostedApplicationMarks, ascii_lowercase(referenced_assembly)) > 0;
}

bool is_microsoft_key(std::string_view public_key) {
  return public_key.size() == kEcmaKeySize ||
         std::ranges::count(kMicrosoftModuli, Cursor(as_bytes(public_key), kModulusOffset).u64()) > 0;
}

bool is_in_shared_framework(std::string_view path) {
  const std::string text = comparable_path(path);
  return contains(text, "/shared/microsoft.netcore.app/") || contains(text, "/shared/microsoft.aspnetcore.app/") ||
         contains(text, "/shared/microsoft.windowsdesktop.app/");
}

bool is_in_package_cache(std::string_view path) {
  const std::string text = comparable_path(path);
  return contains(text, "/.nuget/packages/") || contains(text, "/nugetfallbackfolder/");
}

}  // namespace heaproot
