#include "heapgraph/step_labels.h"

#include <gtest/gtest.h>

namespace heaproot::testing {
namespace {

using Spellings = std::array<std::string, 3>;

Spellings spellings_of(const PathStep& step) { return {label_of(step), short_label_of(step), matched_name_of(step)}; }

TEST(StepLabels, EachKindHasItsFullShortAndMatchedName) {
  EXPECT_EQ(spellings_of(step_of(Root{RootKind::Static, {}, "Shop.Cache<Shop.Order>", "<All>k__BackingField"})),
            (Spellings{"static Shop.Cache<Shop.Order>.All", "static Cache<Order>.All", "Shop.Cache<Shop.Order>.All"}));
  EXPECT_EQ(spellings_of(step_of(Link{LinkKind::Field, "", "Shop.Worker", "_token._source"})),
            (Spellings{"Shop.Worker._token._source", "Worker._token._source", "Shop.Worker._token._source"}));
  EXPECT_EQ(short_label_of(step_of(Link{LinkKind::Field, "", "closure in Shop.Cart..ctor", "items"})),
            "closure in Cart..ctor.items");
  EXPECT_EQ(spellings_of(step_of(Link{LinkKind::Element, "Key"})),
            (Spellings{"[element].Key", "[element].Key", "[element].Key"}));
  EXPECT_EQ(spellings_of(step_of(Link{LinkKind::Dependent, "", "Notes", "s_all"})),
            (Spellings{"[value in Notes.s_all]", "[value in Notes.s_all]", "Notes.s_all"}));
  EXPECT_EQ(spellings_of(step_of(Root{RootKind::ThreadStatic, {}, "", "thread static Byte[] t_buffer"})),
            (Spellings{"thread static Byte[] t_buffer", "thread static Byte[] t_buffer", "Byte[] t_buffer"}));
  EXPECT_EQ(spellings_of({.kind = StepKind::Field, .field = {"Shop.Node", "Next"}, .repeats = true}),
            (Spellings{"Shop.Node.Next (repeated)", "Node.Next (repeated)", "Shop.Node.Next"}));
}

}  // namespace
}  // namespace heaproot::testing
