heaproot_layer(cli <nlohmann/json.hpp>)
target_link_libraries(cli PUBLIC reports PRIVATE CLI11::CLI11)


add_executable(heaproot main.cpp)
target_link_libraries(heaproot PRIVATE cli)
if(MSVC)
  target_sources(heaproot PRIVATE heaproot.manifest)
elseif(WIN32)
  enable_language(RC)
  target_sources(heaproot PRIVATE heaproot.rc)
endif()
