heaproot_layer(heapgraph USES dumpreader)
target_link_libraries(heapgraph PRIVATE nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash ${ROARING_LIBRARY}
                      ZLIB::ZLIB)
target_include_directories(heapgraph SYSTEM PRIVATE ${ROARING_HEADERS} ${PROTOZERO_HEADERS} PUBLIC ${BOOST_GRAPH_HEADERS})
