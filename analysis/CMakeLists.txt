heaproot_layer(analysis USES heapgraph traces)
target_link_libraries(analysis PRIVATE PkgConfig::sqlite)
target_include_directories(analysis SYSTEM PRIVATE ${TOML_HEADERS})
