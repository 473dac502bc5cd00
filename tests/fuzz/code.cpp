// An assembly's IL and signatures, searched for sites as a whole program would be; and a portable PDB.
#include "analysis/sites/field_sites.h"
#include "analysis/sites/library_sites.h"
#include "dumpreader/stacks/il_offsets.h"
#include "heapgraph/names.h"
#include "tests/fuzz/targets.h"

namespace heaproot::fuzz {
namespace {

void read_lines(const std::optional<PortablePdb>& pdb) {
  constexpr uint32_t kMostMethods = 200;
  for (uint32_t row = 0; pdb && row < kMostMethods; ++row) {
    if (const auto line = pdb->line_at(row, row)) require(line->line > 0 && !line->file.empty(), "a line is whole");
  }
}

bool run_code(ByteView input) {
  read_lines(PortablePdb::parse({input.begin(), input.end()}));
  read_lines(PortablePdb::parse_embedded(input));
  std::optional<AssemblyFile> file = AssemblyFile::parse(reader_of(input), input.size());
  if (!file) return false;
  il_offset_in_precompiled_code(file->image(), 10, 0, 8);
  ProgramCode code;
  code.add("App", std::move(*file), true);
  constexpr uint32_t kMostFields = 40;
  for (uint32_t row = 1; row <= kMostFields; ++row) {
    const Member& field = code.member({}, make_token(Metadata::kField, row));
    GrowthRoot root{.field = {std::string(field.type), source_field_name(field.name)},
                    .shape = row % 2 == 0 ? &shapes::kList : &shapes::kMemoryCache};
    root.path = {{.field = root.field}, type_step("System.Threading.Timer")};
    root.types = {{.source_name = std::string(field.type), .objects = 1}};
    const CodeSites found = row % 8 == 0 ? find_library_sites(code, root) : find_field_sites(code, root);
    require(!found.nothing_removes || std::ranges::count(found.sites, SiteAction::Removes, &CodeSite::action) == 0,
            "a site that removes rules out that nothing does");
  }
  return true;
}

}  // namespace

Target code_target() { return {"code", run_code, metadata_target().seeds}; }

}  // namespace heaproot::fuzz
