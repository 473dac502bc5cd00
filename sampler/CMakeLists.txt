heaproot_layer(sampler
  sampler.cpp
  selection.cpp)
target_link_libraries(sampler PUBLIC heapgraph)
