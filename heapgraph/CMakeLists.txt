heaproot_layer(heapgraph
  builder/count_rules.cpp
  builder/dependent_links.cpp
  builder/graph_builder.cpp
  builder/root_builder.cpp
  builder/target_input.cpp
  builder/type_table.cpp
  dominator_groups.cpp
  dominator_tree.cpp
  heap_graph.cpp
  heap_input.cpp
  names.cpp
  root_paths.cpp
  type_totals.cpp)
target_link_libraries(heapgraph PUBLIC dumpreader)
