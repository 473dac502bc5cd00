#include "analysis/layouts/layout_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/type_pattern.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

namespace heaproot {
namespace {

constexpr std::array<std::string_view, 2> kSchemeNames = {"per_module", "per_type"};
constexpr std::array kLayoutSystems = {Os::Linux, Os::Windows};
constexpr std::array kLayoutArchitectures = {Arch::X64, Arch::X86, Arch::Arm64, Arch::Arm};

tl::unexpected<Error> bad_value(std::string_view key, std::string_view requirement, const LayoutJson& value) {
  constexpr size_t kLongestQuote = 60;
  return fail(ErrorCode::Usage, fmt::format(R"("{}" must be {}, not {})", key, requirement,
                                            printable(value.dump().substr(0, kLongestQuote))));
}

tl::unexpected<Error> unknown_key(const std::string& name) {
  std::vector<std::string> names = {"base", "major", "os", "arch"};
  for (const LayoutKey& key : layout_keys()) names.emplace_back(key.name);
  const std::vector<std::string> nearest = nearest_names(name, names, 1);
  return fail(ErrorCode::Usage, fmt::format(R"(there is no key "{}"{})", printable(name),
                                            nearest.empty() ? "" : "; did you mean " + nearest.front() + "?"));
}

std::optional<int64_t> whole_number(const LayoutJson& json) {
  if (!json.is_number_integer() || (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX)) return std::nullopt;
  return json.get<int64_t>();
}

std::optional<LayoutValue> parse_value(const LayoutKey& key, const LayoutJson& json) {
  if (key.kind == LayoutKey::Kind::Flag)
    return json.is_boolean() ? std::optional(LayoutValue{json.get<bool>() ? 1 : 0}) : std::nullopt;
  if (key.kind == LayoutKey::Kind::Scheme) {
    if (!json.is_string()) return std::nullopt;
    return LayoutValue{std::ranges::find(kSchemeNames, json.get<std::string>()) - kSchemeNames.begin()};
  }
  if (json.is_array() != key.is_list()) return std::nullopt;
  LayoutValue value;
  for (const LayoutJson& item : json.is_array() ? json : LayoutJson::array({json})) {
    const auto number = whole_number(item);
    if (!number) return std::nullopt;
    value.push_back(*number);
  }
  return value;
}

template <typename Choices, typename Choice>
Status parse_choice(std::string_view key, const LayoutJson& json, const Choices& choices,
                    std::string_view (*name_of)(Choice), Choice& chosen) {
  std::vector<std::string_view> names;
  for (const Choice choice : choices) {
    names.push_back(name_of(choice));
    if (!json.is_string() || json.get<std::string>() != names.back()) continue;
    chosen = choice;
    return {};
  }
  return bad_value(key, fmt::format("one of {}", fmt::join(names, ", ")), json);
}

Status parse_entry(const std::string& name, const LayoutJson& json, RuntimeLayout& layout) {
  if (name == "base") return {};
  if (name == "os") return parse_choice(name, json, kLayoutSystems, os_name, layout.os);
  if (name == "arch") return parse_choice(name, json, kLayoutArchitectures, arch_name, layout.arch);
  if (name == "major") {
    const int64_t major = whole_number(json).value_or(0);
    if (major < 1 || major > kHighestMajor) return bad_value(name, "a major version, such as 10", json);
    layout.major = static_cast<int>(major);
    return {};
  }
  const LayoutKey* key = layout_key_named(name);
  if (key == nullptr) return unknown_key(name);
  const auto value = parse_value(*key, json);
  if (!value || !key->set(layout, *value)) return bad_value(name, key->requirement(), json);
  return {};
}

Status require_every_key(const LayoutJson& table) {
  std::vector<std::string_view> names = {"major", "os", "arch"};
  for (const LayoutKey& key : layout_keys()) {
    if (!key.is_optional) names.push_back(key.name);
  }
  for (const std::string_view name : names) {
    if (table.contains(name)) continue;
    return fail(ErrorCode::Usage,
                fmt::format(R"("{}" is missing; give it, or name a table to take the rest from, as in "base": "{}")",
                            name, layout_name(known_layouts().front())));
  }
  return {};
}

Result<LayoutJson> parse_layout_text(std::string_view text) {
  // Copying and printing JSON recurse, so its depth must be bounded.
  constexpr int kDeepest = 16;
  try {
    return LayoutJson::parse(
        text, [](int depth, LayoutJson::parse_event_t /*event*/, LayoutJson& /*value*/) { return depth <= kDeepest; },
        /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const LayoutJson::exception& error) {
    const std::string_view cause = error.what();
    return fail(ErrorCode::Usage, "it is not JSON:" + printable(cause.substr(cause.find(']') + 1, 200)));
  }
}

}  // namespace

LayoutJson layout_value_json(const LayoutKey& key, const RuntimeLayout& layout) {
  const LayoutValue value = key.get(layout);
  if (key.kind == LayoutKey::Kind::Flag) return value.front() != 0;
  if (key.kind == LayoutKey::Kind::Scheme) return kSchemeNames.at(value.front());
  return key.is_list() ? LayoutJson(value) : LayoutJson(value.front());
}

LayoutJson layout_json(const RuntimeLayout& layout) {
  LayoutJson table = {{"major", layout.major}, {"os", os_name(layout.os)}, {"arch", arch_name(layout.arch)}};
  for (const LayoutKey& key : layout_keys()) table[std::string(key.name)] = layout_value_json(key, layout);
  return table;
}

Result<RuntimeLayout> parse_layout(const LayoutJson& document) {
  const bool is_output = document.contains("result") && document["result"].contains("layout");
  const LayoutJson& table = is_output ? document["result"]["layout"] : document;
  if (!table.is_object() || table.contains("ok"))
    return fail(ErrorCode::Usage, "it holds neither a table nor the output of `layout show` or `layout derive`");
  RuntimeLayout layout;
  if (table.contains("base")) {
    if (!table["base"].is_string()) return bad_value("base", "the name of a table", table["base"]);
    const auto base = layout_named(printable(table["base"].get<std::string>()));
    if (!base) return fail(ErrorCode::Usage, R"("base": )" + base.error().message);
    layout = **base;
  }
  for (const auto& entry : table.items()) HR_CHECK(parse_entry(entry.key(), entry.value(), layout));
  if (!table.contains("base")) HR_CHECK(require_every_key(table));
  layout.pointer_size = pointer_size_of(layout.arch);
  return layout;
}

Result<std::shared_ptr<const RuntimeLayout>> read_layout_file(const std::string& path) {
  HR_TRY(file, File::open(path));
  std::vector<uint8_t> text(std::min(file.size(), kMiB));
  text.resize(file.read(0, text));
  auto layout = parse_layout_text(as_text(text)).and_then(parse_layout);
  if (layout) return std::make_shared<const RuntimeLayout>(std::move(*layout));
  return fail(ErrorCode::Usage, fmt::format("the layout file {}: {}", path, layout.error().message),
              {{"Start from the table of a dump that can be read.", "heaproot layout show DUMP -o layout.json"}});
}

}  // namespace heaproot
