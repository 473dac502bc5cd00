heaproot_layer(reports <nlohmann/json.hpp>)
target_link_libraries(reports PUBLIC sampler nlohmann_json::nlohmann_json)
