#include <gmock/gmock.h>

#include "analysis/layouts/layout_file.h"
#include "dumpreader/clr/layout_checks.h"
#include "dumpreader/layouts/layout_rules.h"
#include "dumpreader/runtimes/open_heap.h"
#include "heapgraph/heap_input.h"
#include "heapgraph/input/open_input.h"

namespace heaproot::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct AnyMember {
  template <typename T>
  operator T() const;
};

template <typename Record, typename... Members>
constexpr size_t member_count() {
  if constexpr (requires { Record{Members()..., AnyMember()}; }) {
    return member_count<Record, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

TEST(LayoutKeys, NameEveryMemberOfALayout) {
  const auto keys_of = [](const std::string& group) {
    return std::ranges::count_if(layout_keys(), [&](const LayoutKey& key) { return key.name.starts_with(group); });
  };
  EXPECT_EQ(keys_of("object."), member_count<ObjectLayout>());
  EXPECT_EQ(keys_of("gc."), member_count<GcLayout>());
  EXPECT_EQ(keys_of("segment."), member_count<SegmentLayout>());
  EXPECT_EQ(keys_of("thread."), member_count<ThreadLayout>());
  EXPECT_EQ(keys_of("method_table."), member_count<MethodTableLayout>());
  EXPECT_EQ(keys_of("ee_class."), member_count<EEClassLayout>());
  EXPECT_EQ(keys_of("module."), member_count<ModuleLayout>());
  EXPECT_EQ(keys_of("handle."), member_count<HandleLayout>());
  EXPECT_EQ(keys_of("statics."), member_count<StaticsLayout>());
  for (const LayoutRule& rule : layout_rules()) EXPECT_NE(layout_key_named(rule.key), nullptr) << rule.key;
}

TEST(LayoutFile, EveryBuiltInTableComesBackTheSame) {
  for (const RuntimeLayout& layout : known_layouts()) {
    const Result<RuntimeLayout> parsed = parse_layout(LayoutJson::parse(layout_json(layout).dump()));
    ASSERT_TRUE(parsed) << parsed.error().message;
    EXPECT_EQ(layout_name(*parsed), layout_name(layout));
    EXPECT_EQ(parsed->pointer_size, layout.pointer_size);
    EXPECT_THAT(differing_keys(*parsed, layout), IsEmpty());
  }
}

TEST(LayoutFile, EveryBadValueIsRefusedByItsKey) {
  const LayoutJson good = layout_json(known_layouts().front());
  for (const auto& entry : good.items()) {
    for (const LayoutJson& bad :
         LayoutJson::parse(R"(["8", 1.5, null, {}, [[8]], ["8"], -99999999, 18446744073709551615])")) {
      LayoutJson table = good;
      table[entry.key()] = bad;
      EXPECT_THAT(parse_layout(table).error().message, HasSubstr('"' + entry.key() + "\" must be"));
    }
    LayoutJson table = good;
    table.erase(entry.key());
    if (const LayoutKey* key = layout_key_named(entry.key()); key != nullptr && key->is_optional) {
      EXPECT_TRUE(parse_layout(table));
    } else {
      EXPECT_THAT(parse_layout(table).error().message, HasSubstr('"' + entry.key() + "\" is missing"));
    }
  }
}

TEST(LayoutChecks, NoticeAWrongValueOfTheseKeys) {
  const auto input = open_heap_input(HEAPROOT_FIXTURES "/dumps/shop-before.core.zst", {}).value();
  const Target& target = *input->target();
  const RuntimeLayout right = open_managed_heap(target, {}).value()->layout();
  const auto is_accepted = [&](const RuntimeLayout& layout) {
    const auto heap = open_managed_heap(target, {}, &layout);
    return heap && layout_doubts(**heap).empty() && check_heap_walk(**heap, {}).outcome == LayoutCheck::Outcome::Passed;
  };
  ASSERT_TRUE(is_accepted(right));
  for (const char* name : {"object.minimum_size",
                           "object.alignment",
                           "gc.generation_table",
                           "gc.handle_table_map",
                           "segment.first_object",
                           "segment.next",
                           "thread.first_link",
                           "thread.link",
                           "thread.os_id",
                           "thread.stack_base",
                           "thread.allocation_holder",
                           "thread.allocation_pointer",
                           "method_table.parent",
                           "method_table.module",
                           "method_table.ee_class",
                           "method_table.per_instance_info",
                           "method_table.auxiliary_data",
                           "ee_class.fields",
                           "ee_class.instance_field_count",
                           "module.assembly_list",
                           "module.entry_to_module",
                           "module.pe_image",
                           "module.loaded_layout",
                           "module.type_def_map",
                           "module.type_hash",
                           "handle.first_segment",
                           "handle.next_segment",
                           "statics.type_statics"}) {
    const LayoutKey& key = *layout_key_named(name);
    LayoutValue value = key.get(right);
    value.back() += 8;
    RuntimeLayout wrong = right;
    ASSERT_TRUE(key.set(wrong, value)) << name;
    EXPECT_FALSE(is_accepted(wrong)) << name;
  }
}

}  // namespace
}  // namespace heaproot::testing
