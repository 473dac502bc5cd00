// A JSON answer that must fit in a given number of bytes.
#pragma once

#include "reports/report.h"

namespace heaproot {

/// Drops the ends of the result's largest lists of records until the compact form fits, and says so in a warning and
/// by `complete`. Paths, columns and a row's cells stay whole. What cannot be made to fit becomes an error.
Json bounded_envelope(Json envelope, Bytes most);

}  // namespace heaproot
