heaproot_layer(cli
  arguments.cpp
  command.cpp
  commands/collect.cpp
  commands/convert.cpp
  commands/diff.cpp
  commands/dominators.cpp
  commands/info.cpp
  commands/object.cpp
  commands/paths.cpp
  commands/ps.cpp
  commands/types.cpp
  commands/watch.cpp
  shared_options.cpp
  terminal.cpp
  terminal_posix.cpp)
target_link_libraries(cli PUBLIC reports PRIVATE CLI11::CLI11)
target_compile_definitions(cli PRIVATE HEAPROOT_VERSION="${PROJECT_VERSION}")

add_executable(heaproot main.cpp)
target_link_libraries(heaproot PRIVATE cli)
