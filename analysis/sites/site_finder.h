// Finds the code that fills each growth root, in the IL of the application's assemblies.
#pragma once

#include "analysis/sites/program_code.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

class SiteFinder {
 public:
  /// Both are of the latest heap, and `target` may be null. No file is read until a root needs it.
  SiteFinder(std::vector<AssemblyOrigin> assemblies, const Target* target, std::vector<std::string> binaries);

  /// Nothing for a local, and for one that is no leak.
  std::optional<CodeSites> sites_of(const GrowthRoot& root);
  /// For the application's last field on a path to an object of `type`, whether or not it grew.
  std::optional<CodeSites> sites_on(const RetentionPath& path, const TypeChange& type);

 private:
  std::vector<AssemblyOrigin> assemblies_;
  /// Keeps the files, as this may outlive the target.
  std::shared_ptr<const BundledFiles> bundled_;
  BinaryFinder finder_;
  std::optional<ProgramCode> code_;
};

/// "added in Shop.Thumbnails.Render (Thumbnails.cs:41); nothing removes from it". Empty if there is nothing to say.
std::string sites_sentence(const std::optional<CodeSites>& found);

}  // namespace heaproot
