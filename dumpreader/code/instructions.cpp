#include "dumpreader/code/instructions.h"

#include <array>

#include "base/cursor.h"

namespace heaproot {
namespace {

/// A run of opcodes that are alike. One of two bytes, after 0xFE, counts from 0x100.
struct OpcodeRun {
  uint16_t first;
  uint16_t last;
  uint8_t operand_size;
  uint8_t pops;
  uint8_t pushes;
  IlEffect effect = IlEffect::Other;
};

constexpr uint16_t kSwitch = 0x45;

/// ECMA-335 III. Without an operand, the opcode's place in its run is the index of its variable.
constexpr auto opcode_table() {
  using enum IlEffect;
  // clang-format off
  const std::initializer_list<OpcodeRun> runs = {
      {0x00, 0x01, 0, 0, 0},                   {0x02, 0x05, 0, 0, 1, LoadArgument},     {0x06, 0x09, 0, 0, 1, LoadLocal},
      {0x0A, 0x0D, 0, 1, 0, StoreLocal},       {0x0E, 0x0F, 1, 0, 1, LoadArgument},     {0x10, 0x10, 1, 1, 0},
      {0x11, 0x11, 1, 0, 1, LoadLocal},        {0x12, 0x12, 1, 0, 1, LoadLocalAddress}, {0x13, 0x13, 1, 1, 0, StoreLocal},
      {0x14, 0x14, 0, 0, 1, LoadNull},         {0x15, 0x1E, 0, 0, 1},                   {0x1F, 0x1F, 1, 0, 1},
      {0x20, 0x20, 4, 0, 1},                   {0x21, 0x21, 8, 0, 1},                   {0x22, 0x22, 4, 0, 1},
      {0x23, 0x23, 8, 0, 1},                   {0x25, 0x25, 0, 1, 2, Duplicate},        {0x26, 0x26, 0, 1, 0},
      {0x27, 0x27, 4, 0, 0, End},              {0x28, 0x28, 4, 0, 0, Call},             {0x29, 0x29, 4, 0, 0, CallIndirect},
      {0x2A, 0x2A, 0, 1, 0, Return},           {0x2B, 0x2B, 1, 0, 0, Jump},             {0x2C, 0x2D, 1, 1, 0, Branch},
      {0x2E, 0x37, 1, 2, 0, Branch},           {0x38, 0x38, 4, 0, 0, Jump},             {0x39, 0x3A, 4, 1, 0, Branch},
      {0x3B, 0x44, 4, 2, 0, Branch},           {kSwitch, kSwitch, 4, 1, 0},             {0x46, 0x50, 0, 1, 1, Keep},
      {0x51, 0x57, 0, 2, 0, StoreIndirect},    {0x58, 0x64, 0, 2, 1},                   {0x65, 0x6E, 0, 1, 1},
      {0x6F, 0x6F, 4, 0, 0, Call},             {0x70, 0x70, 4, 2, 0},                   {0x71, 0x71, 4, 1, 1, Keep},
      {0x72, 0x72, 4, 0, 1},                   {0x73, 0x73, 4, 0, 1, New},              {0x74, 0x75, 4, 1, 1, Keep},
      {0x76, 0x76, 0, 1, 1},                   {0x79, 0x79, 4, 1, 1, Keep},             {0x7A, 0x7A, 0, 1, 0, End},
      {0x7B, 0x7B, 4, 1, 1, LoadField},        {0x7C, 0x7C, 4, 1, 1, LoadFieldAddress}, {0x7D, 0x7D, 4, 2, 0, StoreField},
      {0x7E, 0x7E, 4, 0, 1, LoadField},        {0x7F, 0x7F, 4, 0, 1, LoadFieldAddress}, {0x80, 0x80, 4, 1, 0, StoreField},
      {0x81, 0x81, 4, 2, 0, StoreIndirect},    {0x82, 0x8B, 0, 1, 1},                   {0x8C, 0x8C, 4, 1, 1, Keep},
      {0x8D, 0x8D, 4, 1, 1},                   {0x8E, 0x8E, 0, 1, 1},                   {0x8F, 0x8F, 4, 2, 1, LoadElement},
      {0x90, 0x9A, 0, 2, 1, LoadElement},      {0x9B, 0xA2, 0, 3, 0, StoreElement},     {0xA3, 0xA3, 4, 2, 1, LoadElement},
      {0xA4, 0xA4, 4, 3, 0, StoreElement},     {0xA5, 0xA5, 4, 1, 1, Keep},             {0xB3, 0xBA, 0, 1, 1},
      {0xC2, 0xC2, 4, 1, 1},                   {0xC3, 0xC3, 0, 1, 1},                   {0xC6, 0xC6, 4, 1, 1},
      {0xD0, 0xD0, 4, 0, 1, LoadToken},        {0xD1, 0xD5, 0, 1, 1},                   {0xD6, 0xDB, 0, 2, 1},
      {0xDC, 0xDC, 0, 0, 0, End},              {0xDD, 0xDD, 4, 0, 0, End},              {0xDE, 0xDE, 1, 0, 0, End},
      {0xDF, 0xDF, 0, 2, 0, StoreIndirect},    {0xE0, 0xE0, 0, 1, 1},                   {0x100, 0x100, 0, 0, 1},
      {0x101, 0x105, 0, 2, 1},                 {0x106, 0x106, 4, 0, 1, LoadFunction},   {0x107, 0x107, 4, 1, 1, LoadFunction},
      {0x109, 0x10A, 2, 0, 1, LoadArgument},   {0x10B, 0x10B, 2, 1, 0},                 {0x10C, 0x10C, 2, 0, 1, LoadLocal},
      {0x10D, 0x10D, 2, 0, 1, LoadLocalAddress}, {0x10E, 0x10E, 2, 1, 0, StoreLocal},   {0x10F, 0x10F, 0, 1, 1},
      {0x111, 0x111, 0, 1, 0, End},            {0x112, 0x112, 1, 0, 0},                 {0x113, 0x114, 0, 0, 0},
      {0x115, 0x115, 4, 1, 0, StoreIndirect},  {0x116, 0x116, 4, 0, 0},                 {0x117, 0x118, 0, 3, 0},
      {0x119, 0x119, 1, 0, 0},                 {0x11A, 0x11A, 0, 0, 0, End},            {0x11C, 0x11C, 4, 0, 1},
      {0x11D, 0x11D, 0, 1, 1},                 {0x11E, 0x11E, 0, 0, 0}};
  // clang-format on
  std::array<std::optional<OpcodeRun>, 0x200> table{};
  for (const OpcodeRun& run : runs) {
    for (size_t opcode = run.first; opcode <= run.last; ++opcode) table[opcode] = run;
  }
  return table;
}

}  // namespace

std::optional<std::vector<IlInstruction>> read_instructions(const ImageReader& image, uint32_t rva) {
  constexpr uint8_t kTiny = 2;
  constexpr uint8_t kFat = 3;
  constexpr size_t kFatHeaderSize = 12;
  const uint8_t first = Cursor(read_bytes(image, rva, 1)).u8();
  if ((first & 3) != kTiny && (first & 3) != kFat) return std::nullopt;
  const bool is_tiny = (first & 3) == kTiny;
  const Bytes size = is_tiny ? first >> 2 : Cursor(read_bytes(image, rva, kFatHeaderSize), 4).u32();
  if (size == 0 || size > kLargestMethodBody) return std::nullopt;
  const auto code = read_bytes(image, rva + (is_tiny ? 1 : kFatHeaderSize), size);
  return code.empty() ? std::nullopt : decode_instructions(code);
}

std::optional<std::vector<IlInstruction>> decode_instructions(ByteView code) {
  static constexpr auto kOpcodes = opcode_table();
  std::vector<IlInstruction> instructions;
  instructions.reserve(code.size() / 2);
  for (Cursor cursor(code); cursor.remaining() > 0;) {
    const auto offset = static_cast<uint32_t>(cursor.position());
    const uint8_t first = cursor.u8();
    const uint32_t opcode = first == 0xFE ? 0x100U + cursor.u8() : first;
    const std::optional<OpcodeRun>& run = kOpcodes[opcode];
    if (!run) return std::nullopt;
    auto operand =
        static_cast<uint32_t>(run->operand_size == 0 ? opcode - run->first : cursor.sized(run->operand_size));
    if (opcode == kSwitch) cursor.skip(Bytes{4} * operand);
    if (run->effect == IlEffect::Branch || run->effect == IlEffect::Jump) {
      const bool is_short_and_back = run->operand_size == 1 && operand >= 0x80;
      operand += static_cast<uint32_t>(cursor.position()) - (is_short_and_back ? 0x100 : 0);
    }
    if (!cursor.ok()) return std::nullopt;
    instructions.push_back({offset, run->effect, run->pops, run->pushes, operand});
  }
  return instructions;
}

}  // namespace heaproot
