heaproot_layer(reports USES analysis PRECOMPILE <nlohmann/json.hpp>)
target_link_libraries(reports PUBLIC nlohmann_json::nlohmann_json PRIVATE PkgConfig::pugixml)
target_compile_definitions(reports PUBLIC HEAPROOT_VERSION="${PROJECT_VERSION}")

include(render/html/Embed.cmake)
heaproot_embed_page(${CMAKE_CURRENT_BINARY_DIR}/generated/page_assets.h)
target_include_directories(reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
if(HEAPROOT_FUZZ)
  # Coverage should steer towards the parsers, and optimising this layer would triple the time of the build.
  target_compile_options(reports PRIVATE -O0 -fno-sanitize=fuzzer-no-link)
endif()
