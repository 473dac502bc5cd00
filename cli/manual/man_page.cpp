#include <fmt/format.h>

#include "cli/manual/manual.h"

namespace heaproot {
namespace {

/// Escapes text so that roff takes none of it for a request, and prints hyphens and quotes as they are typed.
std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      case '`': out += "\\(ga"; break;
      default: out += letter;
    }
  }
  return out;
}

std::string option_entries(const std::vector<Option>& options) {
  std::string out;
  for (const Option& option : options) {
    const std::string names = option.is_positional() ? "" : fmt::to_string(fmt::join(option.spellings(), ", "));
    out += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(names), names.empty() || option.is_flag() ? "" : " ",
                       roff(option.value_name), roff(option.help));
  }
  return out;
}

constexpr std::string_view kClosingSections = R"(.SH EXIT STATUS
.TP
0
Done, or the gate passed. Outside gates, a partly readable input also gives 0, with a warning.
.TP
1
The gate found a leak.
.TP
2
Wrong usage.
.TP
3
The input is unusable, the gate cannot tell, or the output cannot be written.
.SH ENVIRONMENT
.TP
.B TMPDIR
Where compressed inputs are unpacked.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The full manual is in share/doc/heaproot, under the prefix that heaproot is installed in.
)";

}  // namespace

std::string man_page(const Manual& manual) {
  std::string out = fmt::format(R"(.TH HEAPROOT 1 "" "heaproot {}"
.nh
.ad l
.SH NAME
heaproot \- {}
.SH SYNOPSIS
\fBheaproot\fR \fICOMMAND\fR [\fIARGUMENT\fR...] [\fIOPTION\fR...]
.br
\fBheaproot \-\-help\fR | \fB\-\-version\fR
.SH DESCRIPTION
heaproot reads the managed heap of a .NET process, and needs neither .NET nor a network.
An \fIINPUT\fR is \fBpid:\fIN\fR, or an ELF core, a Windows minidump, a snapshot or a .gcdump, bare or in gzip, zstd or zip.
Results go to stdout, and progress, warnings and errors to stderr.
.SH COMMANDS
)",
                                HEAPROOT_VERSION, kPurpose);
  for (const auto& [description, options] : manual.commands) {
    out += fmt::format(".SS {}\n{}\n{}", description.name, roff(description.question), option_entries(options));
    if (!description.own_output.empty()) out += option_entries({{"-o,--output", "FILE", description.own_output, &out}});
    out += ".PP\n.RS\n";
    for (const std::string& example : description.examples) out += roff(example) + "\n.br\n";
    out += ".RE\n";
  }
  return fmt::format("{}.SH OPTIONS OF EVERY COMMAND\n{}{}", out, option_entries(manual.shared), kClosingSections);
}

}  // namespace heaproot
