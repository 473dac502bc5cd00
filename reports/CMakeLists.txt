heaproot_layer(reports <nlohmann/json.hpp>)
target_link_libraries(reports PUBLIC sampler nlohmann_json::nlohmann_json)
target_include_directories(reports SYSTEM PRIVATE ${TOML_HEADERS})
target_compile_definitions(reports PUBLIC HEAPROOT_VERSION="${PROJECT_VERSION}")

include(render/html/Embed.cmake)
heaproot_embed_page(${CMAKE_CURRENT_BINARY_DIR}/generated/page_assets.h)
target_include_directories(reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
