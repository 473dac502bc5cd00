// The words for the steps of a retention path. They are for people and for output: nothing reads them back.
#pragma once

#include "heapgraph/path_step.h"

namespace heaproot {

/// As in JSON and SQL: "static Shop.Program.s_carts", "Shop.Cart._items", "[value]", "pinned handle".
std::string label_of(const PathStep& step);
std::vector<std::string> labels_of(const RetentionPath& path);

inline std::string link_label(const Link& link) { return label_of(step_of(link)); }
inline std::string root_label(const Root& root) { return label_of(step_of(root)); }

/// Without namespaces: "static Cache<Order>.s_items".
std::string short_label_of(const PathStep& step);

/// What a pattern in a budget is held against: the field alone where there is one, "Shop.Program.s_carts".
std::string matched_name_of(const PathStep& step);

}  // namespace heaproot
