// gzip and zstd. libarchive 3.6 has both, but does not check the CRC of the first, and refuses the long windows that
// dumps are often packed with in the second.
#pragma once

#include <memory>

#include "dumpreader/unpack/byte_stream.h"

namespace heaproot {

/// A stream that ends early gives what it holds. One that fails its checksum is an error.
std::unique_ptr<ByteStream> decode_gzip(ByteStream& packed);
std::unique_ptr<ByteStream> decode_zstd(ByteStream& packed);

}  // namespace heaproot
