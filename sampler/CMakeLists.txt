heaproot_layer(sampler)
target_link_libraries(sampler PUBLIC heapgraph)
