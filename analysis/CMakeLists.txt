heaproot_layer(analysis USES sampler traces)
target_link_libraries(analysis PUBLIC nlohmann_json::nlohmann_json PRIVATE PkgConfig::sqlite)
target_include_directories(analysis SYSTEM PRIVATE ${TOML_HEADERS})
