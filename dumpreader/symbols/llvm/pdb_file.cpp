#include <llvm/DebugInfo/CodeView/CVTypeVisitor.h>
#include <llvm/DebugInfo/CodeView/LazyRandomTypeCollection.h>
#include <llvm/DebugInfo/CodeView/SymbolDeserializer.h>
#include <llvm/DebugInfo/CodeView/SymbolRecordHelpers.h>
#include <llvm/DebugInfo/CodeView/TypeDeserializer.h>
#include <llvm/DebugInfo/PDB/IPDBEnumChildren.h>
#include <llvm/DebugInfo/PDB/IPDBLineNumber.h>
#include <llvm/DebugInfo/PDB/IPDBSourceFile.h>
#include <llvm/DebugInfo/PDB/Native/DbiStream.h>
#include <llvm/DebugInfo/PDB/Native/ISectionContribVisitor.h>
#include <llvm/DebugInfo/PDB/Native/InfoStream.h>
#include <llvm/DebugInfo/PDB/Native/ModuleDebugStream.h>
#include <llvm/DebugInfo/PDB/Native/NativeSession.h>
#include <llvm/DebugInfo/PDB/Native/PDBFile.h>
#include <llvm/DebugInfo/PDB/Native/SymbolStream.h>
#include <llvm/DebugInfo/PDB/Native/TpiStream.h>
#include <llvm/DebugInfo/PDB/PDBSymbolFunc.h>
#include <llvm/DebugInfo/PDB/PDBSymbolTypeFunctionSig.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <map>

#include "base/cursor.h"
#include "dumpreader/symbols/llvm/readers.h"

namespace heaproot {
namespace {

namespace cv = llvm::codeview;
namespace pdb = llvm::pdb;

/// The definitions of a PDB's classes. A member's type is a forward reference, which is resolved by its unique name.
class PdbTypes final : public cv::TypeVisitorCallbacks {
 public:
  explicit PdbTypes(cv::LazyRandomTypeCollection& types) : types_(types) {
    for (auto index = types_.getFirst(); index; index = types_.getNext(*index)) {
      const auto tag = tag_at(*index);
      if (!tag || tag->is_forward) continue;
      by_name_[tag->key] = {*tag};
      std::vector<Tag>& known = by_name_[tag->name];
      if (std::ranges::count(known, tag->size, &Tag::size) == 0) known.push_back(*tag);
    }
  }

  std::vector<TypeRecord> definitions_of(const std::string& name) {
    std::vector<TypeRecord> records;
    for (const Tag& tag : by_name_[name]) {
      // A long list goes on in an earlier record.
      for (cv::TypeIndex list = tag.fields;
           const auto fields = record_at<cv::FieldListRecord>(list, cv::LF_FIELDLIST);) {
        continuation_ = cv::TypeIndex::None();
        if (llvm::errorToBool(cv::visitMemberRecordStream(fields->Data, *this)) || continuation_ >= list) break;
        list = continuation_;
      }
      records.push_back({tag.size, std::exchange(members_, {})});
    }
    return records;
  }

  using TypeVisitorCallbacks::visitKnownMember;
  llvm::Error visitKnownMember(cv::CVMemberRecord& /*raw*/, cv::DataMemberRecord& member) override {
    return add(member.Name, member.FieldOffset, member.Type);
  }
  llvm::Error visitKnownMember(cv::CVMemberRecord& /*raw*/, cv::BaseClassRecord& base) override {
    return add("", base.Offset, base.Type);
  }
  llvm::Error visitKnownMember(cv::CVMemberRecord& /*raw*/, cv::ListContinuationRecord& next) override {
    continuation_ = next.ContinuationIndex;
    return llvm::Error::success();
  }

 private:
  struct Tag {
    std::string name;
    std::string key;
    Bytes size = 0;
    cv::TypeIndex fields;
    bool is_forward = false;
  };

  template <typename Record>
  std::optional<Record> record_at(cv::TypeIndex index, cv::TypeLeafKind kind) {
    const auto type = index.isSimple() ? std::nullopt : types_.tryGetType(index);
    if (!type || type->kind() != kind) return std::nullopt;
    return llvm::expectedToOptional(cv::TypeDeserializer::deserializeAs<Record>(type->data()));
  }

  std::optional<Tag> tag_at(cv::TypeIndex index) {
    const auto tag_of = [](const auto& record) {
      const llvm::StringRef unique = record.hasUniqueName() ? record.UniqueName : record.Name;
      return Tag{record.Name.str(), "#" + unique.str(), record.Size, record.FieldList, record.isForwardRef()};
    };
    for (const cv::TypeLeafKind kind : {cv::LF_CLASS, cv::LF_STRUCTURE}) {
      if (const auto record = record_at<cv::ClassRecord>(index, kind)) return tag_of(*record);
    }
    const auto record = record_at<cv::UnionRecord>(index, cv::LF_UNION);
    return record ? std::optional(tag_of(*record)) : std::nullopt;
  }

  llvm::Error add(llvm::StringRef name, uint64_t offset, cv::TypeIndex type) {
    if (record_at<cv::BitFieldRecord>(type, cv::LF_BITFIELD)) return llvm::Error::success();
    if (const auto modifier = record_at<cv::ModifierRecord>(type, cv::LF_MODIFIER)) type = modifier->ModifiedType;
    TypeRecord::Member& member = members_.emplace_back(TypeRecord::Member{name.str(), static_cast<int64_t>(offset)});
    if (const auto array = record_at<cv::ArrayRecord>(type, cv::LF_ARRAY)) member.size = array->Size;
    if (const auto tag = tag_at(type)) member.type = tag->key;
    return llvm::Error::success();
  }

  cv::LazyRandomTypeCollection& types_;
  std::map<std::string, std::vector<Tag>> by_name_;
  std::vector<TypeRecord::Member> members_;
  cv::TypeIndex continuation_;
};

/// Finds the COMDAT that holds an address: a piece of a section with one function in it.
struct ComdatFinder final : pdb::ISectionContribVisitor {
  uint32_t section = 0;
  uint32_t offset = 0;
  std::optional<uint32_t> start;

  void visit(const pdb::SectionContrib2& piece) override { consider(piece.Base); }
  void visit(const pdb::SectionContrib& piece) override { consider(piece); }
  void consider(const pdb::SectionContrib& piece) {
    const auto first = static_cast<uint32_t>(piece.Off);
    const bool holds = piece.ISect == section && offset >= first && offset - first < static_cast<uint32_t>(piece.Size);
    if (holds && (piece.Characteristics & llvm::COFF::IMAGE_SCN_LNK_COMDAT) != 0) start = first;
  }
};

/// LLVM goes on with what it has read of a record that it could not read whole.
bool is_readable_scope(const cv::CVSymbol& symbol) {
  if (symbol.kind() == cv::S_INLINESITE)
    return !llvm::errorToBool(cv::SymbolDeserializer::deserializeAs<cv::InlineSiteSym>(symbol).takeError());
  const bool is_function = symbol.kind() == cv::S_GPROC32 || symbol.kind() == cv::S_LPROC32;
  return !is_function || !llvm::errorToBool(cv::SymbolDeserializer::deserializeAs<cv::ProcSym>(symbol).takeError());
}

class PdbFile final : public DebugFile {
 public:
  PdbFile(std::unique_ptr<pdb::IPDBSession> session, const pdb::InfoStream& info, const pdb::DbiStream& modules)
      : session_(std::move(session)),
        modules_(modules),
        // The image records the age of this stream. That of the info stream rises when a tool edits the PDB.
        facts_{{.pdb_key = pdb_key_of(info.getGuid().Guid, modules.getAge())},
               Os::Windows,
               arch_of_pe_machine(static_cast<uint16_t>(modules.getMachineType())),
               true} {}

  const Facts& facts() const override { return facts_; }

  std::vector<SourceFrame> frames_at(uint64_t offset) override {
    // With an OMAP the code was moved after linking, and the symbols' addresses are the old ones.
    if (offset > UINT32_MAX || modules_.getDebugStreamIndex(pdb::DbgHeaderType::OmapToSrc) != pdb::kInvalidStreamIndex)
      return {};
    const auto rva = static_cast<uint32_t>(offset);
    if (!scopes_nest(rva)) return {};
    const auto symbol = session_->findSymbolByRVA(rva, pdb::PDB_SymType::Function);
    const auto* function = llvm::dyn_cast_or_null<pdb::PDBSymbolFunc>(symbol.get());
    if (function == nullptr || rva - function->getRelativeVirtualAddress() >= function->getLength())
      return public_function(rva);

    std::vector<SourceFrame> frames;
    // LLVM implements these for VAs only, which with a load address of 0 are RVAs.
    if (const auto inlined = function->findInlineFramesByVA(rva)) {
      while (const auto site = inlined->getNext())
        frames.push_back(frame_of(site->getName(), site->findInlineeLinesByVA(rva, 1)));
    }
    frames.push_back(frame_of(function->getName(), session_->findLineNumbersByRVA(rva, 1)));
    return frames;
  }

  std::vector<TypeRecord> definitions_of(const std::string& name) override {
    if (!types_) {
      auto stream = file().getPDBTpiStream();
      if (llvm::errorToBool(stream.takeError())) return {};
      types_.emplace(stream->typeCollection());
    }
    return types_->definitions_of(name);
  }

 private:
  pdb::PDBFile& file() { return static_cast<pdb::NativeSession&>(*session_).getPDBFile(); }

  /// LLVM skips a scope by the offset of its end, and never stops if that is wrong. This checks the module of `rva`.
  bool scopes_nest(uint32_t rva) const {
    const auto& native = static_cast<const pdb::NativeSession&>(*session_);
    uint16_t index = 0;
    if (!native.moduleIndexForVA(rva, index)) return true;
    const auto module = llvm::expectedToOptional(native.getModuleDebugStream(index));
    if (!module) return true;
    std::vector<uint32_t> ends;
    const cv::CVSymbolArray& symbols = module->getSymbolArray();
    for (auto symbol = symbols.begin(); symbol != symbols.end(); ++symbol) {
      if (!ends.empty() && ends.back() == symbol.offset()) ends.pop_back();
      if (!cv::symbolOpensScope(symbol->kind())) continue;
      if (!is_readable_scope(*symbol)) return false;
      const uint32_t end = Cursor(symbol->data(), 8).u32();
      if (end <= symbol.offset() || (!ends.empty() && end >= ends.back())) return false;
      ends.push_back(end);
    }
    return ends.empty();
  }

  SourceFrame frame_of(std::string function, const std::unique_ptr<pdb::IPDBEnumLineNumbers>& lines) const {
    constexpr uint32_t kFirstMarkerLine = 0xF00F00;  // This and 0xFEEFEE stand for code without a line.
    const auto line = lines ? lines->getNext() : nullptr;
    const auto source = line ? session_->getSourceFileById(line->getSourceFileId()) : nullptr;
    if (!source || line->getLineNumber() == 0 || line->getLineNumber() >= kFirstMarkerLine)
      return {std::move(function)};
    return {std::move(function), source->getFileName(), line->getLineNumber()};
  }

  /// A stripped PDB has only public symbols. They have no size, so one counts only if it starts the COMDAT of `rva`.
  std::vector<SourceFrame> public_function(uint32_t rva) {
    ComdatFinder comdat;
    if (!session_->addressForRVA(rva, comdat.section, comdat.offset)) return {};
    modules_.visitSectionContributions(comdat);
    auto symbols = file().getPDBSymbolStream();
    if (llvm::errorToBool(symbols.takeError()) || !comdat.start) return {};
    std::vector<SourceFrame> found;
    for (const cv::CVSymbol& symbol : symbols->getSymbolArray()) {
      if (symbol.kind() != cv::S_PUB32) continue;
      const auto entry = llvm::expectedToOptional(cv::SymbolDeserializer::deserializeAs<cv::PublicSym32>(symbol));
      if (!entry || entry->Segment != comdat.section || entry->Offset < *comdat.start || entry->Offset > comdat.offset)
        continue;
      if (entry->Offset != *comdat.start) return {};
      if (found.empty()) found.push_back({llvm::demangle(entry->Name)});
    }
    return found;
  }

  std::unique_ptr<pdb::IPDBSession> session_;
  const pdb::DbiStream& modules_;
  Facts facts_;
  std::optional<PdbTypes> types_;
};

}  // namespace

Result<std::unique_ptr<DebugFile>> open_pdb_file(std::unique_ptr<llvm::MemoryBuffer> bytes) {
  std::unique_ptr<pdb::IPDBSession> session;
  if (llvm::Error error = pdb::NativeSession::createFromPdb(std::move(bytes), session))
    return fail(ErrorCode::Corrupt, llvm::toString(std::move(error)));
  pdb::PDBFile& file = static_cast<pdb::NativeSession&>(*session).getPDBFile();
  auto info = file.getPDBInfoStream();
  if (!info) return fail(ErrorCode::Corrupt, llvm::toString(info.takeError()));
  auto modules = file.getPDBDbiStream();
  if (!modules) return fail(ErrorCode::Corrupt, llvm::toString(modules.takeError()));
  session->setLoadAddress(0);
  // The first search indexes the modules by address, which the check of their scopes needs before any real one.
  session->findSymbolBySectOffset(0, 0, pdb::PDB_SymType::None);
  return std::make_unique<PdbFile>(std::move(session), *info, *modules);
}

}  // namespace heaproot
