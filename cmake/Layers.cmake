# Each top-level folder is one library, which may include only itself and the layers that it uses, directly or not.
# Each comes after those that it uses. docs/code-map.md says what they are for.
set(HEAPROOT_LAYERS base dumpreader heapgraph traces sampler analysis reports monitor cli)

# Files named *_posix.cpp, *_linux.cpp and *_windows.cpp are built only for that platform.
function(heaproot_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_(posix|linux)\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  # All presets but `debug` compile a folder as one unit, so file-local names must be unique within it.
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(source MATCHES "_windows\\.cpp$")
      # The macros of windows.h stay away from the other files.
      string(APPEND group _windows)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Parsing these takes longer than compiling most files.
function(heaproot_precompile target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory>
    <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>
    <tl/expected.hpp> ${ARGN})
endfunction()

# The library of the current folder: heaproot_layer(NAME [USES LAYER...] [PRECOMPILE HEADER...]).
function(heaproot_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "USES;PRECOMPILE")
  heaproot_sources(sources *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${layer} STATIC ${sources})
  target_include_directories(${layer} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${layer} PUBLIC ${given_USES})
  heaproot_precompile(${layer} ${given_PRECOMPILE})

  set(visible ${layer})
  foreach(used IN LISTS given_USES)
    get_target_property(below ${used} HEAPROOT_VISIBLE_LAYERS)
    list(APPEND visible ${below})
  endforeach()
  set_target_properties(${layer} PROPERTIES HEAPROOT_VISIBLE_LAYERS "${visible}")
  list(JOIN visible "|" allowed)
  add_custom_command(TARGET ${layer} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLAYER=${layer} -DALLOWED=${allowed}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
endfunction()
