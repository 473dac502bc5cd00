// Minidumps, built from the structures in Microsoft's minidumpapiset.h.
#pragma once

#include <string>
#include <vector>

#include "base/units.h"

namespace heaproot::testing {

inline constexpr uint16_t kX86 = 0;
inline constexpr uint16_t kAmd64 = 9;
inline constexpr Address kHigh = 0x7FFE'1234'0000;

template <typename... Values>
std::string packed(const Values&... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

inline std::string with_field(std::string record, size_t offset, const std::string& field) {
  return record.replace(offset, field.size(), field);
}

inline std::string x64_context(uint64_t rsp, uint64_t rip, uint16_t cs = 0x33) {
  const std::string context = with_field(std::string(1232, 0), 0x38, packed(cs));
  return with_field(with_field(context, 0x98, packed(rsp)), 0xF8, packed(rip));
}

inline std::string x86_context(uint32_t esp, uint32_t eip) {
  return with_field(with_field(std::string(716, 0), 0xC4, packed(esp)), 0xB8, packed(eip));
}

class BuiltDump {
 public:
  explicit BuiltDump(uint16_t processor = kAmd64, uint32_t platform = 2) {
    stream(7, with_field(with_field(std::string(56, 0), 0, packed(processor)), 20, packed(platform)));
  }

  /// Returns a MINIDUMP_LOCATION_DESCRIPTOR. Nothing is aligned.
  std::string put(const std::string& content) {
    body_ += "." + content;
    return packed(static_cast<uint32_t>(content.size()), static_cast<uint32_t>(end() - content.size()));
  }
  uint64_t end() const { return kBodyStart + body_.size(); }
  void stream(uint32_t type, const std::string& content) { directory_ += packed(type) + put(content); }

  void modules(const std::vector<std::string>& names, const std::string& codeview = "") {
    std::string list = packed(static_cast<uint32_t>(names.size()));
    Address start = kHigh;
    for (const std::string& name : names) {
      std::string text = packed(static_cast<uint32_t>(2 * name.size()));
      for (const char letter : name) text += packed(static_cast<uint16_t>(static_cast<uint8_t>(letter)));
      std::string record = packed(start, 0x1000U, 0U, 0x5EED0000U) + put(text).substr(4) + std::string(52, 0);
      list += record.append(put(codeview)).append(24, 0);
      start -= 0x10000;
    }
    stream(4, list);
  }

  std::string thread(uint32_t id, uint64_t teb, const std::string& context,
                     const std::string& stack = std::string(16, 0)) {
    return packed(id, 0U, 0U, 0U, teb) + stack + put(context);
  }

  std::string bytes(uint64_t flags = 0) const {
    std::string head = "MDMP" + packed(0x61B1A793U, 8U, 32U, 0U, 0U, flags) + directory_;
    head.resize(kBodyStart);
    return head + body_;
  }

 private:
  static constexpr size_t kBodyStart = 32 + 8 * 12;
  std::string directory_;
  std::string body_;
};

inline BuiltDump crash_dump() {
  BuiltDump dump;
  dump.modules({"C:\\Caf\xE9\\app.exe", "C:\\Windows\\ntdll.dll"}, "RSDS0123456789abcdef");
  // Four bytes of padding follow the count.
  dump.stream(3, packed(1U, 0U) + dump.thread(44, 0, x64_context(0xAB'0000'0008, kHigh + 5),
                                              packed(0xAB'0000'0008) + dump.put("stack")));
  dump.stream(15, packed(24U, 1U, 4711U, 0U, 0U, 0U));
  dump.stream(6, packed(44U, 0U, 0xC0000005U, 0U, uint64_t{0}, kHigh + 9, 2U, 0U, uint64_t{1}, uint64_t{0x18}) +
                     std::string(13 * sizeof(uint64_t), 0) + dump.put(x64_context(0, kHigh + 9)));
  dump.stream(5, packed(1U, kHigh) + dump.put("heap"));
  return dump;
}

}  // namespace heaproot::testing
