heaproot_layer(dumpreader)
target_link_libraries(dumpreader
  PUBLIC fmt::fmt tl::expected Threads::Threads
  PRIVATE PkgConfig::zstd PkgConfig::minizip PkgConfig::xxhash ZLIB::ZLIB)

include(symbols/Llvm.cmake)
