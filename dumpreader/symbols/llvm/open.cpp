#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>

#include <exception>
#include <mutex>
#include <tuple>

#include "dumpreader/symbols/llvm/readers.h"
#include "dumpreader/symbols/llvm/time_limit.h"

namespace heaproot {
namespace {

/// LLVM trusts debug information, and may fault, abort or loop on a damaged file. False if it did.
bool survives(Bytes file_size, llvm::function_ref<void()> work) {
  // The handlers are the whole process's.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  // The default handler would print.
  const llvm::ScopedFatalErrorHandler on_fatal_error([](void* /*data*/, const char* /*reason*/, bool /*crash*/) {
    llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
  });
  bool finished = false;
  llvm::CrashRecoveryContext::Enable();
  // Sound files take a small part of this.
  std::optional<TimeLimit> limit(std::in_place, std::chrono::seconds(3 + file_size / kMiB));
  llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      work();
      finished = true;
    } catch (const std::exception&) {
      finished = false;  // A damaged count asked for too much memory.
    }
  });
  limit.reset();
  llvm::CrashRecoveryContext::Disable();
  return finished;
}

/// Once its reader has failed, a file has no more answers.
class GuardedFile final : public DebugFile {
 public:
  GuardedFile(std::unique_ptr<DebugFile> file, Bytes size)
      : facts_(file->facts()), file_(std::move(file)), size_(size) {}

  const Facts& facts() const override { return facts_; }
  std::vector<SourceFrame> frames_at(uint64_t offset) override {
    return guarded([&] { return file_->frames_at(offset); });
  }
  std::string symbol_at(uint64_t offset) override {
    return guarded([&] { return file_->symbol_at(offset); });
  }
  std::vector<TypeRecord> definitions_of(const std::string& name) override {
    return guarded([&] { return file_->definitions_of(name); });
  }
  std::vector<UnitType> types_of_unit(const std::string& unit) override {
    return guarded([&] { return file_->types_of_unit(unit); });
  }
  std::vector<NamedSymbol> symbols_starting_with(const std::vector<std::string>& prefixes) override {
    return guarded([&] { return file_->symbols_starting_with(prefixes); });
  }

 private:
  template <typename Question>
  std::invoke_result_t<Question> guarded(Question question) {
    std::invoke_result_t<Question> answer;
    // A reader that was stopped halfway cannot even be destroyed.
    if (file_ && !survives(size_, [&] { answer = question(); })) std::ignore = file_.release();
    return answer;
  }

  Facts facts_;
  std::unique_ptr<DebugFile> file_;
  Bytes size_;
};

/// It only says which PDB is its own. Exports have no sizes, so they name nothing.
class PeFile final : public DebugFile {
 public:
  explicit PeFile(const llvm::object::COFFObjectFile& image)
      : facts_{.os = Os::Windows, .arch = arch_of_pe_machine(image.getMachine())} {
    if (const auto* wide = image.getPE32PlusHeader())
      facts_.identity.pe_key = pe_key_of(image.getTimeDateStamp(), wide->SizeOfImage);
    if (const auto* narrow = image.getPE32Header())
      facts_.identity.pe_key = pe_key_of(image.getTimeDateStamp(), narrow->SizeOfImage);
    const llvm::codeview::DebugInfo* record = nullptr;
    llvm::StringRef path;
    if (llvm::errorToBool(image.getDebugPDBInfo(record, path)) || record == nullptr) return;
    if (record->Signature.CVSignature != llvm::OMF::Signature::PDB70) return;
    facts_.identity.pdb_key = pdb_key_of(record->PDB70.Signature, record->PDB70.Age);
    facts_.identity.debug_path = path.str();
  }

  const Facts& facts() const override { return facts_; }
  std::vector<SourceFrame> frames_at(uint64_t /*offset*/) override { return {}; }
  std::vector<TypeRecord> definitions_of(const std::string& /*name*/) override { return {}; }

 private:
  Facts facts_;
};

Result<std::unique_ptr<DebugFile>> open_by_content(std::unique_ptr<llvm::MemoryBuffer> bytes) {
  const llvm::StringRef content = bytes->getBuffer();
  if (content.starts_with("\177ELF")) return open_elf_file(std::move(bytes));
  if (llvm::identify_magic(content) == llvm::file_magic::pdb) return open_pdb_file(std::move(bytes));
  if (content.starts_with("BSJB")) return fail(ErrorCode::UnknownFormat, "it is a portable PDB, for managed code");
  if (!content.starts_with("MZ")) return fail(ErrorCode::UnknownFormat, "it is not an ELF, PE or PDB file");
  auto image = llvm::object::COFFObjectFile::create(bytes->getMemBufferRef());
  if (!image) return fail(ErrorCode::Corrupt, llvm::toString(image.takeError()));
  return std::make_unique<PeFile>(**image);
}

}  // namespace

Arch arch_of_pe_machine(uint16_t machine) {
  switch (machine) {
    case llvm::COFF::IMAGE_FILE_MACHINE_AMD64: return Arch::X64;
    case llvm::COFF::IMAGE_FILE_MACHINE_I386: return Arch::X86;
    case llvm::COFF::IMAGE_FILE_MACHINE_ARM64: return Arch::Arm64;
    case llvm::COFF::IMAGE_FILE_MACHINE_ARMNT: return Arch::Arm;
    default: return Arch::Other;
  }
}

bool has_native_symbols() { return true; }

Result<std::unique_ptr<DebugFile>> open_debug_file(const std::string& path) {
  auto bytes = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!bytes) {
    const bool is_missing = bytes.getError() == std::errc::no_such_file_or_directory;
    return fail(is_missing ? ErrorCode::NotFound : ErrorCode::Io,
                "cannot read " + path + ": " + bytes.getError().message());
  }
  Result<std::unique_ptr<DebugFile>> file = fail(ErrorCode::Corrupt, "it is damaged");
  const Bytes size = (*bytes)->getBufferSize();
  survives(size, [&] { file = open_by_content(std::move(*bytes)); });
  if (!file) return fail(file.error().code, "cannot read " + path + ": " + file.error().message);
  return std::make_unique<GuardedFile>(std::move(*file), size);
}

}  // namespace heaproot
