heaproot_layer(heapgraph)
target_link_libraries(heapgraph PUBLIC dumpreader PRIVATE PkgConfig::zstd PkgConfig::xxhash)
