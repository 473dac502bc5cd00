#include "traces/stack_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/text.h"
#include "traces/encoding.h"
#include "traces/runtime_payloads.h"

namespace heaproot::traces {

size_t StackTable::StackHash::operator()(std::string_view bytes) const {
  return XXH3_64bits(bytes.data(), bytes.size());
}

bool StackTable::names_code(const EventType& type) {
  return type.meaning == Meaning::MethodLoad || type.meaning == Meaning::MethodUnload ||
         type.meaning == Meaning::MethodRundown || type.meaning == Meaning::Image;
}

const StackTable::Code* StackTable::find_loaded(const CodeMap& map, Address address, Nanoseconds time) {
  const auto after = map.upper_bound(address);
  if (after == map.begin()) return nullptr;
  const Code& code = std::prev(after)->second;
  return address < code.end && time >= code.loaded ? &code : nullptr;
}

const StackTable::Code* StackTable::find_unloaded(Address address, Nanoseconds time) const {
  const Code* first = nullptr;
  for (auto entry = unloaded_.upper_bound(address); entry != unloaded_.begin();) {
    const auto& [start, code] = *--entry;
    if (address - start >= largest_unloaded_) break;
    // Loads need not have been recorded, so the code that was there is the first to be unloaded afterwards.
    const bool covers = address < code.end && time >= code.loaded && time <= code.unloaded;
    if (covers && (first == nullptr || code.unloaded < first->unloaded)) first = &code;
  }
  return first;
}

const StackTable::Code* StackTable::find_method(Address address, Nanoseconds time) const {
  const Code* code = find_unloaded(address, time);
  return code != nullptr ? code : find_loaded(methods_, address, time);
}

void StackTable::learn(const Event& event) {
  const Meaning meaning = event.type->meaning;
  if (meaning == Meaning::Image) {
    Cursor cursor(event.payload);
    const Address base = cursor.sized(event.pointer_size);
    const Address end = base + cursor.sized(event.pointer_size);
    const std::string path = read_utf16(cursor.skip(32 + event.pointer_size));
    if (cursor.ok() && end > base) modules_[base] = {.end = end, .name = '[' + std::string(base_name(path)) + ']'};
    return;
  }
  std::optional<MethodCode> method = read_method(event);
  if (!method) return;
  // A rundown or an unload repeats what a load has said.
  Code& code = methods_[method->code.start];
  if (code.end != method->code.end || code.name != method->name) {
    code = {.end = method->code.end, .name = std::move(method->name)};
    if (meaning == Meaning::MethodLoad) code.loaded = event.time;
  }
  if (meaning != Meaning::MethodUnload) return;
  code.unloaded = event.time;
  largest_unloaded_ = std::max(largest_unloaded_, method->code.size());
  unloaded_.insert(methods_.extract(method->code.start));
}

std::vector<Address> StackTable::addresses_of(const Stack& stack) {
  std::vector<Address> addresses;
  for (Cursor cursor(as_bytes(stack.bytes)); cursor.remaining() >= stack.word;)
    addresses.push_back(cursor.sized(stack.word));
  return addresses;
}

bool StackTable::lost_code(const Stack& stack) const {
  return std::ranges::any_of(addresses_of(stack),
                             [&](Address address) { return find_unloaded(address, stack.first_seen) != nullptr; });
}

StackId StackTable::intern(const Event& event) {
  const uint64_t unloads = unloaded_.size();
  auto known = ids_.find(as_text(event.stack));
  if (known == ids_.end()) {
    known = ids_.emplace(as_text(event.stack), 0).first;
  } else if (Stack& stack = stacks_[known->second]; stack.unloads_seen == unloads || !lost_code(stack)) {
    stack.unloads_seen = unloads;
    return known->second;
  }
  known->second = static_cast<StackId>(stacks_.size());
  stacks_.push_back({known->first, event.stack_word, event.time, unloads});
  return known->second;
}

std::vector<std::string_view> StackTable::frames(StackId stack) const {
  std::vector<std::string_view> names;
  const Nanoseconds time = stacks_[stack].first_seen;
  for (const Address address : addresses_of(stacks_[stack])) {
    const Code* code = find_method(address, time);
    // A call that never returns may be a method's last instruction.
    if (code == nullptr) code = find_method(address - 1, time);
    if (code == nullptr) code = find_loaded(modules_, address, time);
    const bool is_kernel = code == nullptr && address >> 63 != 0;
    names.push_back(code != nullptr ? std::string_view(code->name) : is_kernel ? "[kernel]" : std::string_view());
  }
  return names;
}

}  // namespace heaproot::traces
