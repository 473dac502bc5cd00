heaproot_layer(monitor USES reports PRECOMPILE <nlohmann/json.hpp>)
