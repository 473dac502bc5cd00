heaproot_layer(reports <nlohmann/json.hpp>)
target_link_libraries(reports PUBLIC sampler nlohmann_json::nlohmann_json)
target_include_directories(reports SYSTEM PRIVATE ${TOML_HEADERS})
target_compile_definitions(reports PUBLIC HEAPROOT_VERSION="${PROJECT_VERSION}")
