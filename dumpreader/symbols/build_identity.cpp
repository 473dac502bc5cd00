#include "dumpreader/symbols/build_identity.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cursor.h"
#include "dumpreader/sources/elf.h"

namespace heaproot {
namespace {

void read_codeview(ByteView record, BuildIdentity& identity) {
  Cursor cursor(record);
  const std::string_view signature = as_text(cursor.take(4));
  if (signature == "LEpB") identity.elf_key = elf_key_of(cursor.take(cursor.remaining()));
  if (signature != "RSDS") return;
  const ByteView guid = cursor.take(16);
  const uint32_t age = cursor.u32();
  if (!cursor.ok()) return;
  const std::string_view path = as_text(cursor.take(cursor.remaining()));
  identity.pdb_key = pdb_key_of(guid, age);
  identity.debug_path = path.substr(0, path.find('\0'));
}

/// At most a page.
std::vector<uint8_t> image_bytes(const AddressSpace& memory, Address address, Bytes size) {
  std::vector<uint8_t> bytes(std::min(size, 4 * kKiB));
  bytes.resize(memory.read(address, bytes));
  return bytes;
}

void read_loaded_pe(const AddressSpace& memory, Address base, BuildIdentity& identity) {
  constexpr size_t kDebugDirectory = 6;
  constexpr size_t kDebugEntrySize = 28;
  constexpr uint32_t kCodeViewEntry = 2;
  const auto dos = image_bytes(memory, base, 64);
  if (!as_text(dos).starts_with("MZ")) return;
  const auto headers = image_bytes(memory, base + Cursor(dos, 60).u32(), 264);
  Cursor cursor(headers);
  if (cursor.u32() != 0x4550) return;
  const uint32_t timestamp = cursor.seek(8).u32();
  const size_t directories = cursor.seek(24).u16() == 0x20B ? 136 : 120;
  const uint32_t image_size = cursor.seek(80).u32();
  const uint32_t table_start = cursor.seek(directories + 8 * kDebugDirectory).u32();
  const uint32_t table_size = cursor.u32();
  if (!cursor.ok()) return;
  identity.pe_key = pe_key_of(timestamp, image_size);

  const auto table = image_bytes(memory, base + table_start, table_size);
  for (Cursor entries(table); entries.fits(1, kDebugEntrySize) && identity.pdb_key.empty();) {
    Cursor entry(entries.take(kDebugEntrySize), 12);
    if (entry.u32() != kCodeViewEntry) continue;
    const uint32_t size = entry.u32();
    read_codeview(image_bytes(memory, base + entry.u32(), size), identity);
  }
}

}  // namespace

bool BuildIdentity::matches(const BuildIdentity& other) const {
  for (const auto key : {&BuildIdentity::elf_key, &BuildIdentity::pdb_key, &BuildIdentity::pe_key}) {
    if (!(this->*key).empty() && !(other.*key).empty()) return this->*key == other.*key;
  }
  return false;
}

std::string elf_key_of(ByteView build_id) { return fmt::format("{:02x}", fmt::join(build_id, "")); }

std::string pdb_key_of(ByteView guid, uint32_t age) {
  return fmt::format("{:08X}{:04X}{:04X}{:02X}{:X}", Cursor(guid).u32(), Cursor(guid, 4).u16(), Cursor(guid, 6).u16(),
                     fmt::join(Cursor(guid, 8).take(8), ""), age);
}

std::string pe_key_of(uint32_t timestamp, uint32_t image_size) {
  return fmt::format("{:08X}{:x}", timestamp, image_size);
}

BuildIdentity identify_build(const Target& target, const NativeModule& module) {
  BuildIdentity identity;
  read_codeview(module.codeview, identity);
  if (target.os == Os::Linux) {
    if (identity.elf_key.empty()) identity.elf_key = elf_key_of(elf::build_id(*target.memory, module.range.start));
    return identity;
  }
  if (identity.pdb_key.empty()) read_loaded_pe(*target.memory, module.range.start, identity);
  if (module.pe_timestamp != 0) identity.pe_key = pe_key_of(module.pe_timestamp, module.pe_image_size);
  return identity;
}

}  // namespace heaproot
