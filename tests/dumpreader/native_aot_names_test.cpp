#include <gmock/gmock.h>

#include "dumpreader/aot/demangler.h"
#include "tests/support/program_metadata_sketch.h"

namespace heaproot {
namespace {

using ::testing::ElementsAre;

std::vector<ProgramAssembly> shop_assemblies() {
  const std::string bytes = testing::sketch_program_metadata("My.Shop", "Orders", "Cart", "Line_Item");
  return parse_program_metadata(as_bytes(bytes)).value_or(std::vector<ProgramAssembly>());
}

TEST(ProgramMetadata, HasAssembliesAndNestedTypes) {
  const std::vector<ProgramAssembly> assemblies = shop_assemblies();
  ASSERT_EQ(assemblies.size(), 1);
  EXPECT_EQ(assemblies[0].name, "My.Shop");
  EXPECT_EQ(assemblies[0].version, "1.2.3.4");
  EXPECT_THAT(assemblies[0].types, ElementsAre(ElementsAre("Orders.Cart"), ElementsAre("Orders.Cart", "Line_Item")));
  EXPECT_FALSE(parse_program_metadata(as_bytes("BSJB")));
}

TEST(Demangler, MetadataTellsAnUnderscoreFromADot) {
  const TypeDefinition type = Demangler(shop_assemblies(), {}).definition_of("My_Shop_Orders_Cart_Line_Item");
  EXPECT_EQ(type.assembly, "My.Shop");
  EXPECT_THAT(type.names, ElementsAre("Orders.Cart", "Line_Item"));
}

TEST(Demangler, OtherNamesTellWhereATypeEnds) {
  const Demangler demangler({}, {"Shop_Shop_Cart", "Shop_Shop_Cart_Line"});
  EXPECT_THAT(demangler.definition_of("Shop_Shop_Cart_Line").names, ElementsAre("Shop.Cart", "Line"));
  EXPECT_THAT(demangler.definition_of("Shop_Shop_Cart___c__DisplayClass3_0").names,
              ElementsAre("Shop.Cart", "<>c__DisplayClass3_0"));
  EXPECT_THAT(demangler.definition_of("Shop_Shop_Cart__Save_d__4").names, ElementsAre("Shop.Cart", "<Save>d__4"));
  const TypeDefinition entry = demangler.definition_of("S_P_CoreLib_System_Collections_Generic_Dictionary_2_Entry");
  EXPECT_EQ(entry.assembly, "System.Private.CoreLib");
  EXPECT_THAT(entry.names, ElementsAre("System.Collections.Generic.Dictionary`2", "Entry"));
}

TEST(Demangler, TwoUnderscoresInANamePartNoArguments) {
  const Demangler demangler({}, {"Shop_Shop_Cart"});
  EXPECT_THAT(demangler.split("Shop_Shop_Pair_2<Shop_Shop_Cart__Save_d__4____Array<Int32>>").arguments,
              ElementsAre("Shop_Shop_Cart__Save_d__4", "__Array<Int32>"));
}

}  // namespace
}  // namespace heaproot
