// Applies the catalogue to a heap's types: which of them make up a container, and which of a container's references
// lead to the user's data. Paths leave the other references out, as private structure.
#pragma once

#include <optional>

#include "heapgraph/framework/catalogue.h"

namespace heaproot {

/// See ContainerRole.
struct ContainerKind {
  /// None if the type is no container, and no part of one.
  Family family = Family::None;
  bool is_part = false;
  bool is_entry = false;
  bool is_leaf = false;
  bool has_index = false;
};

ContainerKind container_kind_of(const TypeInfo& type);

/// The step that `link` stands for, if in a container of `family` it leads to the user's data.
std::optional<PathStep> content_step(Family family, const Link& link);

}  // namespace heaproot
