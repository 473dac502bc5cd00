#include "dumpreader/unpack/bundled_files.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

namespace heaproot {

bool BundledFiles::is_useful(std::string_view member, ByteView start) {
  constexpr auto kEndings = std::to_array<std::string_view>({".dll", ".exe", ".pdb", ".deps.json"});
  constexpr size_t kLongestName = 200;
  const std::string name = ascii_lowercase(base_name(member));
  if (name.empty() || name.size() > kLongestName || name.starts_with('.') ||
      name.find_first_of(":*?\"<>|") != std::string::npos)
    return false;
  return as_text(start).starts_with("\177ELF") ||
         std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

Result<std::string> BundledFiles::place_for(std::string_view member) {
  constexpr size_t kMostNamesakes = 16;
  const size_t index = namesakes_[ascii_lowercase(base_name(member))]++;
  if (index >= kMostNamesakes) return "";
  if (!root_) {
    HR_TRY(root, PrivateFolder::create(temporary_folder(), "heaproot-binaries"));
    root_ = std::move(root);
  }
  if (index == folders_.size()) {
    folders_.push_back((root_->path() / std::to_string(index)).string());
    std::error_code told_by_the_write;
    std::filesystem::create_directory(folders_.back(), told_by_the_write);
  }
  return (std::filesystem::path(folders_[index]) / base_name(member)).string();
}

}  // namespace heaproot
