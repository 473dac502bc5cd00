heaproot_layer(heapgraph USES dumpreader)
target_link_libraries(heapgraph PRIVATE PkgConfig::zstd PkgConfig::xxhash)
