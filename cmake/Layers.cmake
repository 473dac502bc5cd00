# Each top-level folder is one library, which may include only itself and the layers before it.
set(HEAPROOT_LAYERS dumpreader heapgraph sampler reports cli)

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

# The library of the current folder. Further arguments are headers to precompile.
function(heaproot_layer layer)
  heaproot_sources(sources *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${layer} STATIC ${sources})
  target_include_directories(${layer} PUBLIC ${PROJECT_SOURCE_DIR})
  heaproot_precompile(${layer} ${ARGN})

  list(FIND HEAPROOT_LAYERS ${layer} position)
  list(SUBLIST HEAPROOT_LAYERS ${position} -1 above)
  list(REMOVE_ITEM above ${layer})
  list(APPEND above tests)
  list(JOIN above "|" forbidden)
  add_custom_command(TARGET ${layer} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DFORBIDDEN=${forbidden}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
endfunction()
