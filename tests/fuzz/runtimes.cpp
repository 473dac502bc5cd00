// What runtimes say of themselves: the descriptor of .NET 11, and the metadata and symbols of a NativeAOT program.
#include "dumpreader/aot/demangler.h"
#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/contracts/described_code.h"
#include "dumpreader/contracts/described_layout.h"
#include "tests/fuzz/targets.h"
#include "tests/support/program_metadata_sketch.h"

namespace heaproot::fuzz {
namespace {

bool run_descriptor(ByteView input) {
  constexpr std::array<Address, 2> kPointers = {0x1000, 0x2000};
  const std::optional<ContractDescriptor> descriptor = parse_descriptor(as_text(input), kPointers);
  if (!descriptor) return false;
  const Result<RuntimeLayout> described = layout_from(*descriptor, Os::Linux, Arch::X64);
  RuntimeLayout table = known_layouts().front();
  amend_layout(table, *descriptor);
  require(amend_layout(table, *descriptor).compared < 1000, "only keys are compared");
  const MaybeCodeLayout code = code_layout_from(*descriptor, described ? *described : table);
  require(code || !code.error().empty(), "a refusal has a reason");
  return true;
}

std::vector<std::string> descriptor_seeds() {
  return {R"({"version":1,"baseline":"empty",
              "types":{"Thread":{"OSId":[352,"nuint"],"LinkNext":"0x30"},"MethodTable":{"!":64,"Module":24}},
              "globals":{"AppDomain":[[1],"pointer"],"ArrayBaseSize":"0x18","RuntimeProductVersionString":["11.0.0","string"]},
              "subDescriptors":{"GC":[0]},
              "contracts":{"EcmaMetadata":"c1","GC":"c1","Loader":"c1","Object":"c1","RuntimeTypeSystem":"c1","Thread":"c1"}})"};
}

/// The input is metadata, then two line feeds and a mangled name.
bool run_aot_names(ByteView input) {
  const std::string_view text = as_text(input);
  const std::string_view mangled = text.substr(std::min(text.rfind("\n\n") + 2, text.size()));
  const auto assemblies = parse_program_metadata(input);
  const Demangler demangler(assemblies.value_or(std::vector<ProgramAssembly>()), {mangled});
  const MangledParts parts = demangler.split(mangled);
  require(!demangler.definition_of(parts.head).names.empty(), "every type has a name");
  for (const std::string_view argument : parts.arguments) {
    require(argument.size() < mangled.size(), "an argument is shorter than its type");
    spell_instance(demangler.definition_of(demangler.split(argument).head).names, {}, NameStyle::Runtime);
  }
  return assemblies.has_value();
}

std::vector<std::string> aot_names_seeds() {
  const std::string metadata = testing::sketch_program_metadata("My.Shop", "Orders", "Cart", "Line_Item") + "\n\n";
  return {metadata + "S_P_CoreLib_System_Collections_Generic_Dictionary_2_Entry<String__My_Shop_Orders_Cart_Line_Item>",
          metadata + "__MDArray<My_Shop_Orders_Cart__Save_d__4, 2>"};
}

}  // namespace

Target descriptor_target() { return {"descriptor", run_descriptor, descriptor_seeds}; }
Target aot_names_target() { return {"aot_names", run_aot_names, aot_names_seeds}; }

}  // namespace heaproot::fuzz
