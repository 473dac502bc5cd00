#include "tests/support/built_core.h"

#include <elf.h>
#include <sys/procfs.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/support/scratch_folder.h"

namespace heaproot::testing {

std::string small_core(uint32_t count) {
  elf_prstatus status{};
  status.pr_pid = 77;
  const std::string note =
      bytes_of(Elf64_Nhdr{5, sizeof status, NT_PRSTATUS}) + std::string("CORE\0\0\0\0", 8) + bytes_of(status);
  const size_t notes_at = sizeof(Elf64_Ehdr) + sizeof(Elf64_Shdr) + (count + 1) * sizeof(Elf64_Phdr);
  std::string core = bytes_of(Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                                         .e_type = ET_CORE,
                                         .e_machine = EM_X86_64,
                                         .e_phoff = sizeof(Elf64_Ehdr) + sizeof(Elf64_Shdr),
                                         .e_shoff = sizeof(Elf64_Ehdr),
                                         .e_phnum = static_cast<uint16_t>(std::min<uint32_t>(count + 1, PN_XNUM))});
  core += bytes_of(Elf64_Shdr{.sh_info = count + 1});
  core += bytes_of(Elf64_Phdr{.p_type = PT_NOTE, .p_offset = notes_at, .p_filesz = note.size()});
  for (size_t index = 0; index < count; ++index) {
    core += bytes_of(Elf64_Phdr{.p_type = PT_LOAD,
                                .p_offset = notes_at + note.size() + 16 * index,
                                .p_vaddr = 0x1000 + 32 * index,
                                .p_filesz = 16,
                                .p_memsz = 32});
  }
  core += note;
  for (uint32_t index = 0; index < count; ++index) core.append(16, static_cast<char>(index));
  return core;
}

std::string gzip(const std::string& bytes) {
  const ScratchFolder folder;
  gzFile file = gzopen(folder.path("packed").c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return read_whole(folder.path("packed"));
}

std::string zstd(const std::string& bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), 0);
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

}  // namespace heaproot::testing
