heaproot_layer(dumpreader USES base)
target_link_libraries(dumpreader PRIVATE PkgConfig::zstd PkgConfig::archive PkgConfig::xxhash ZLIB::ZLIB
                      nlohmann_json::nlohmann_json)

include(symbols/Llvm.cmake)
