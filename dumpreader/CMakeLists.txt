heaproot_layer(dumpreader USES base)
target_link_libraries(dumpreader PRIVATE PkgConfig::zstd PkgConfig::minizip PkgConfig::xxhash ZLIB::ZLIB)

include(symbols/Llvm.cmake)
