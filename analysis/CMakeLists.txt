heaproot_layer(analysis USES sampler traces)
target_link_libraries(analysis PRIVATE PkgConfig::sqlite nlohmann_json::nlohmann_json)
target_include_directories(analysis SYSTEM PRIVATE ${TOML_HEADERS})
