// The words and the JSON for a snapshot that has been written.
#pragma once

#include "analysis/queries/write_snapshot.h"
#include "reports/report.h"

namespace heaproot {

Json snapshot_json(const WrittenSnapshot& written);
/// "Wrote app.hrsnap (1.2 MB): 16.0 MB in 200,000 objects, after a pause of 9 ms."
std::string snapshot_sentence(const WrittenSnapshot& written);

/// `command` is "convert" or "collect".
Report snapshot_report(std::string command, const WrittenSnapshot& written);

}  // namespace heaproot
