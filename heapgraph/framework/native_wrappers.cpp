#include "heapgraph/framework/native_wrappers.h"

#include <algorithm>

#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

constexpr std::string_view kSafeHandle = "System.Runtime.InteropServices.SafeHandle";
constexpr std::string_view kSafeHandleState = "_state";

/// Globs on the types of the core library.
constexpr auto kRuntimeWrappers = std::to_array<std::string_view>(
    {"System.Reflection.*", "System.Runtime*Handle*", "System.Runtime*Info*", "System.RuntimeType*", "System.Signature",
     "System.Runtime.Loader.*", "System.Runtime.CompilerServices.*", "System.Threading.Thread", "System.WeakReference*",
     "System.Diagnostics.*", "System.Threading.TimerQueue*"});
constexpr auto kRuntimeWrapperBases =
    std::to_array<std::string_view>({well_known::kDelegate, well_known::kException, well_known::kLoadContext,
                                     "System.Diagnostics.Tracing.EventSource"});

struct PublicWrapper {
  std::string_view handle;
  std::string_view name;
};

constexpr auto kPublicWrappers = std::to_array<PublicWrapper>({
    {"*ZLibStreamHandle", "GZipStream, DeflateStream or ZLibStream"},
    {"*SafeBrotli*Handle", "BrotliStream"},
    {"*SafeX509Handle", "X509Certificate2"},
    {"*SafeX509St*Handle", "X509Chain"},
    {"*SafeEvpPKeyHandle", "RSA, ECDsa or a certificate with a key"},
    {"*SafeEvpMdCtxHandle", "HashAlgorithm or IncrementalHash"},
    {"*SafeHmacCtxHandle", "HMAC"},
    {"*SafeEvpCipherCtxHandle", "ICryptoTransform or AesGcm"},
    {"*SafeSslHandle", "SslStream"},
    {"*SafeSslContextHandle", "SslStream or HttpClient"},
    {"SQLitePCL.sqlite3", "SqliteConnection"},
    {"SQLitePCL.sqlite3_stmt", "SqliteCommand"},
});

constexpr std::string_view kProxyAdvice =
    "Each proxy generator makes an assembly that is never unloaded. Keep one generator for the whole process.";

constexpr auto kAssemblyMakers = std::to_array<CodeMaker>({
    {"Microsoft.GeneratedCode", "XmlSerializer",
     "Only the constructors XmlSerializer(Type) and XmlSerializer(Type, string) reuse their code. Keep each other "
     "serializer in a static field or a dictionary."},
    {"DynamicProxyGenAssembly2", "Castle DynamicProxy", kProxyAdvice},
    {"ProxyBuilder", "DispatchProxy", kProxyAdvice},
    {"\u211B*", "C# scripts",
     "Each script that is compiled stays loaded. Compile it once with CSharpScript.Create, and run it again with other "
     "globals."},
    {"System.Xml.Xsl.CompiledQuery*", "XslCompiledTransform", "Load each stylesheet once, and keep the transform."},
    {"PowerShell Class Assembly*", "PowerShell classes",
     "Each script that defines a class compiles it anew. Run it once."},
});

constexpr auto kMethodMakers = std::to_array<CodeMaker>({
    {"System.Text.RegularExpressions.CompiledRegexRunnerFactory", "compiled regular expressions",
     "RegexOptions.Compiled generates code for each Regex. Make each once and keep it, or use [GeneratedRegex]."},
    {"System.Reflection.Emit.DynamicMethod", kDynamicMethods,
     "Each Expression.Compile or DynamicMethod has code of its own. Compile once, and keep the delegate."},
});

const CodeMaker* first_maker(std::span<const CodeMaker> makers, std::string_view text) {
  const auto found =
      std::ranges::find_if(makers, [&](const CodeMaker& one) { return matches_glob(one.pattern, text); });
  return found == makers.end() ? nullptr : &*found;
}

}  // namespace

const ValueField* disposed_flag(const TypeInfo& type) {
  for (const ValueField& field : type.value_fields) {
    if (field.type != well_known::kBooleanField && field.type != well_known::kInt32Field) continue;
    std::string name = ascii_lowercase(source_field_name(field.path));
    name.erase(0, name.starts_with(well_known::kMemberPrefix) ? well_known::kMemberPrefix.size()
                                                              : name.find_first_not_of('_'));
    if (std::ranges::count(well_known::kDisposedFlags, name) > 0) return &field;
  }
  return nullptr;
}

const ValueField* closed_flag(const TypeInfo& type) {
  if (std::ranges::count(type.base_types, kSafeHandle) == 0) return disposed_flag(type);
  // The base class's fields come first, so a subclass's `_state` is not taken for it.
  const auto state = std::ranges::find(type.value_fields, kSafeHandleState, &ValueField::path);
  return state == type.value_fields.end() ? nullptr : &*state;
}

bool points_into_runtime(const TypeInfo& type) {
  // Its buffer for events is never cleared, so it is full of pointers that an earlier owner of the block left there.
  if (type.name == "System.Net.Sockets.SocketAsyncEngine") return true;
  if (std::ranges::find_first_of(type.base_types, kRuntimeWrapperBases) != type.base_types.end()) return true;
  return type.assembly == well_known::kCoreLibrary &&
         std::ranges::any_of(kRuntimeWrappers, [&](std::string_view glob) { return matches_glob(glob, type.name); });
}

std::string_view public_wrapper_of(std::string_view handle_type) {
  const auto* const found = std::ranges::find_if(
      kPublicWrappers, [&](const PublicWrapper& wrapper) { return matches_glob(wrapper.handle, handle_type); });
  return found == kPublicWrappers.end() ? "" : found->name;
}

Bytes native_cache_size(std::string_view type) {
  // 2,000 KiB of pages with their headers, and the connection's schema and statements.
  constexpr Bytes kSqliteConnection = 2'600'000;
  return type == "SQLitePCL.sqlite3" ? kSqliteConnection : 0;
}

const CodeMaker* maker_of_assembly(std::string_view assembly) { return first_maker(kAssemblyMakers, assembly); }

const CodeMaker* maker_of_method(std::string_view type) { return first_maker(kMethodMakers, type); }

std::string_view advice_for_maker(std::string_view name) {
  for (const auto makers : {std::span<const CodeMaker>(kAssemblyMakers), std::span<const CodeMaker>(kMethodMakers)}) {
    if (const auto found = std::ranges::find(makers, name, &CodeMaker::name); found != makers.end())
      return found->advice;
  }
  return "An assembly stays loaded unless it is collectible and nothing refers to it. Generate or load each once, and "
         "reuse it.";
}

}  // namespace heaproot
