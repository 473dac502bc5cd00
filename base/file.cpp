#include "base/file.h"

#include <cstring>

#include "base/text.h"

namespace heaproot {

Error with_room_needed(Error error, Bytes size) {
  if (error.code == ErrorCode::Io) error.message += "; the whole file needs about " + format_bytes(size);
  return error;
}

bool is_all_zero(ByteView bytes) {
  return bytes.empty() || (bytes.front() == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace heaproot
