#pragma once

#include <filesystem>
#include <memory>

#include "base/result.h"

namespace heaproot {

/// A new folder that only its owner can enter. It is removed with all that is in it, unless it is kept.
class PrivateFolder {
 public:
  static Result<std::unique_ptr<PrivateFolder>> create(const std::string& parent, std::string_view prefix);
  explicit PrivateFolder(std::filesystem::path path) : path_(std::move(path)) {}
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  const std::filesystem::path& path() const { return path_; }
  void keep() { kept_ = true; }

 private:
  std::filesystem::path path_;
  bool kept_ = false;
};

}  // namespace heaproot
