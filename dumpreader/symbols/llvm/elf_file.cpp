#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <map>

#include "base/cursor.h"
#include "dumpreader/sources/elf.h"
#include "dumpreader/symbols/llvm/dwarf_unit.h"
#include "dumpreader/symbols/llvm/readers.h"

namespace heaproot {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

/// Bounds chains of typedefs and scopes, which in a damaged file may be rings.
constexpr int kLongestDieChain = 64;

bool is_record(const DWARFDie& die) {
  const dwarf::Tag tag = die.getTag();
  return tag == dwarf::DW_TAG_structure_type || tag == dwarf::DW_TAG_class_type || tag == dwarf::DW_TAG_union_type;
}

std::string qualified_name(DWARFDie die) {
  std::string name = dwarf::toString(die.find(dwarf::DW_AT_name), "");
  for (int depth = 0; depth < kLongestDieChain && !name.empty(); ++depth) {
    die = die.getParent();
    if (!die || dwarf::isUnitType(die.getTag())) break;
    name.insert(0, std::string(dwarf::toString(die.find(dwarf::DW_AT_name), "(anonymous)")) + "::");
  }
  return name;
}

DWARFDie underlying_type(DWARFDie die) {
  for (int depth = 0; depth < kLongestDieChain; ++depth) {
    die = die.getAttributeValueAsReferencedDie(dwarf::DW_AT_type);
    if (!die) break;
    die = die.resolveTypeUnitReference();
    const dwarf::Tag tag = die.getTag();
    if (tag != dwarf::DW_TAG_typedef && tag != dwarf::DW_TAG_const_type && tag != dwarf::DW_TAG_volatile_type)
      return die;
  }
  return {};
}

/// A unit declares the classes that another defines, so types are joined by name.
class DwarfTypes {
 public:
  explicit DwarfTypes(llvm::DWARFContext& context) {
    for (const auto& unit : context.normal_units()) {
      for (const llvm::DWARFDebugInfoEntry& entry : unit->dies()) {
        const DWARFDie die(unit.get(), &entry);
        if (!is_record(die) || !die.find(dwarf::DW_AT_byte_size)) continue;
        std::vector<DWARFDie>& known = by_name_[qualified_name(die)];
        const auto is_alike = [&](const DWARFDie& other) { return size_of(other) == size_of(die); };
        if (std::ranges::none_of(known, is_alike)) known.push_back(die);
      }
    }
    by_name_.erase("");
  }

  std::vector<TypeRecord> definitions_of(const std::string& name) {
    std::vector<TypeRecord> records;
    for (const DWARFDie& die : by_name_[name]) records.push_back(describe(die));
    return records;
  }

 private:
  static Bytes size_of(const DWARFDie& die) { return dwarf::toUnsigned(die.find(dwarf::DW_AT_byte_size), 0); }

  TypeRecord describe(const DWARFDie& die) {
    TypeRecord record{size_of(die)};
    for (const DWARFDie child : die.children()) {
      if (child.getTag() != dwarf::DW_TAG_member && child.getTag() != dwarf::DW_TAG_inheritance) continue;
      // Static members, bit fields and virtual bases have no plain offset. Nor need a union's members.
      const auto offset = dwarf::toUnsigned(child.find(dwarf::DW_AT_data_member_location));
      if (child.find({dwarf::DW_AT_declaration, dwarf::DW_AT_bit_size})) continue;
      if (!offset && die.getTag() != dwarf::DW_TAG_union_type) continue;
      TypeRecord::Member& member = record.members.emplace_back();
      member.name = dwarf::toString(child.find(dwarf::DW_AT_name), "");
      member.offset = static_cast<int64_t>(offset.value_or(0));
      DWARFDie type = underlying_type(child);
      if (!type) continue;
      if (type.getTag() == dwarf::DW_TAG_array_type)
        member.size = type.getTypeSize(type.getDwarfUnit()->getAddressByteSize());
      if (is_record(type)) member.type = key_of(type);
    }
    return record;
  }

  /// A definition that is at hand gets a key of its own, since it may have no name.
  std::string key_of(const DWARFDie& type) {
    if (!type.find(dwarf::DW_AT_byte_size)) return qualified_name(type);
    std::string key = "#" + std::to_string(by_name_.size());
    by_name_[key] = {type};
    return key;
  }

  std::map<std::string, std::vector<DWARFDie>> by_name_;
};

class ElfFile final : public DebugFile {
 public:
  ElfFile(std::unique_ptr<llvm::MemoryBuffer> bytes, std::unique_ptr<llvm::object::ObjectFile> object,
          const elf::Header& header)
      : bytes_(std::move(bytes)), object_(std::move(object)) {
    if (const elf::Machine* machine = elf::machine_of(header)) facts_.arch = machine->arch;
    for (const llvm::object::SectionRef& section : object_->sections()) read_section(section);
    const ByteView table = Cursor(as_bytes(bytes_->getBuffer()), header.program_headers)
                               .take(header.program_header_count * header.program_header_size());
    const std::vector<elf::ProgramHeader> segments = elf::parse_program_headers(header, table);
    const auto first = std::ranges::find(segments, elf::kLoadSegment, &elf::ProgramHeader::type);
    if (first != segments.end()) base_ = align_down(first->address, 4 * kKiB);
    if (facts_.identity.elf_key.empty()) facts_.identity.elf_key = elf_key_of(llvm::object::getBuildID(object_.get()));
  }

  const Facts& facts() const override { return facts_; }

  std::vector<SourceFrame> frames_at(uint64_t offset) override {
    const Address address = base_ + offset;
    std::vector<SourceFrame> frames = facts_.has_debug_info ? dwarf_frames(address) : std::vector<SourceFrame>();
    // Code written in assembly has lines but no function.
    if (frames.empty()) frames.emplace_back();
    if (frames.back().function.empty()) frames.back().function = covering_symbol(address, false);
    if (std::ranges::count(frames, "", &SourceFrame::function) > 0) frames.clear();
    return frames;
  }

  std::string symbol_at(uint64_t offset) override { return covering_symbol(base_ + offset, true); }

  std::vector<TypeRecord> definitions_of(const std::string& name) override {
    if (!types_) types_.emplace(context());
    return types_->definitions_of(name);
  }

  std::vector<UnitType> types_of_unit(const std::string& name) override {
    for (const auto& unit : context().normal_units()) {
      if (name == dwarf::toString(unit->getUnitDIE().find(dwarf::DW_AT_name), "")) return read_unit_types(*unit, base_);
    }
    return {};
  }

  std::vector<NamedSymbol> symbols_starting_with(const std::vector<std::string>& prefixes) override {
    std::vector<NamedSymbol> found;
    for (const llvm::object::SymbolRef& symbol : object_->symbols()) {
      const llvm::StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("");
      if (std::ranges::none_of(prefixes, [&](const std::string& prefix) { return name.starts_with(prefix); })) continue;
      if (const auto address = llvm::expectedToOptional(symbol.getAddress()))
        found.push_back({name.str(), *address - base_});
    }
    return found;
  }

 private:
  void read_section(const llvm::object::SectionRef& section) {
    const llvm::StringRef name = llvm::expectedToOptional(section.getName()).value_or("");
    const ByteView content = as_bytes(llvm::expectedToOptional(section.getContents()).value_or(""));
    if (name == ".debug_info" && !content.empty()) facts_.has_debug_info = true;
    if (name == ".gnu_debuglink") facts_.identity.debug_path = Cursor(content).c_string();
    // A debug file's program headers describe the image, and need not lead to the note.
    if (name != ".note.gnu.build-id") return;
    for (const elf::Note& note : elf::parse_notes(content)) facts_.identity.elf_key = elf_key_of(note.content);
  }

  llvm::DWARFContext& context() {
    if (!context_) {
      context_ = llvm::DWARFContext::create(*object_, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
                                            llvm::consumeError, llvm::consumeError);
    }
    return *context_;
  }

  std::vector<SourceFrame> dwarf_frames(Address address) {
    const llvm::DILineInfoSpecifier wanted(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                           llvm::DINameKind::LinkageName);
    const llvm::DIInliningInfo chain = context().getInliningInfoForAddress({address}, wanted);
    std::vector<SourceFrame> frames(chain.getNumberOfFrames());
    for (uint32_t index = 0; index < frames.size(); ++index) {
      const llvm::DILineInfo& info = chain.getFrame(index);
      // Some linkers leave the records of code that they dropped, at address 0.
      if (info.StartAddress == 0) return {};
      if (info.FunctionName != llvm::DILineInfo::BadString) frames[index].function = llvm::demangle(info.FunctionName);
      if (info.FileName == llvm::DILineInfo::BadString || info.Line == 0) continue;
      frames[index].file = info.FileName;
      frames[index].line = info.Line;
    }
    return frames;
  }

  /// Of several names for one function the shortest is taken, which in the C library is the documented one.
  std::string covering_symbol(Address address, bool with_variables) const {
    const auto& image = llvm::cast<llvm::object::ELFObjectFileBase>(*object_);
    llvm::StringRef best;
    for (const auto& table : {image.symbols(), image.getDynamicSymbolIterators()}) {
      for (const llvm::object::ELFSymbolRef& symbol : table) {
        const bool is_variable = symbol.getELFType() == llvm::ELF::STT_OBJECT;
        if (symbol.getELFType() != llvm::ELF::STT_FUNC && !(with_variables && is_variable)) continue;
        const auto start = llvm::expectedToOptional(symbol.getAddress());
        if (!start || *start == 0 || address < *start || address - *start >= symbol.getSize()) continue;
        const llvm::StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("").split('@').first;
        if (best.empty() || (!name.empty() && name.size() < best.size())) best = name;
      }
    }
    return llvm::demangle(best);
  }

  std::unique_ptr<llvm::MemoryBuffer> bytes_;
  std::unique_ptr<llvm::object::ObjectFile> object_;
  std::unique_ptr<llvm::DWARFContext> context_;
  std::optional<DwarfTypes> types_;
  Facts facts_;
  /// The address that the linker gave the module's first byte.
  Address base_ = 0;
};

}  // namespace

Result<std::unique_ptr<DebugFile>> open_elf_file(std::unique_ptr<llvm::MemoryBuffer> bytes) {
  const auto header = elf::parse_header(as_bytes(bytes->getBuffer()));
  if (!header) return fail(ErrorCode::Corrupt, "it is big-endian, or its header is damaged");
  auto object = llvm::object::ObjectFile::createELFObjectFile(bytes->getMemBufferRef());
  if (!object) return fail(ErrorCode::Corrupt, llvm::toString(object.takeError()));
  return std::make_unique<ElfFile>(std::move(bytes), std::move(*object), *header);
}

}  // namespace heaproot
