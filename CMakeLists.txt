cmake_minimum_required(VERSION 3.25)
project(heaproot VERSION 0.1.0 LANGUAGES CXX)

option(HEAPROOT_STATIC "Also link a static binary, for the tarball" OFF)
option(HEAPROOT_TESTS "Build the tests" OFF)
option(HEAPROOT_WERROR "Treat warnings as errors" OFF)
option(HEAPROOT_SANITIZE "Build with ASan and UBSan" OFF)
option(HEAPROOT_FUZZ "Instrument for libFuzzer, and build the fuzz targets; needs clang" OFF)

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

foreach(layer IN LISTS HEAPROOT_LAYERS)
  add_subdirectory(${layer})
endforeach()
include(cmake/Install.cmake)

if(HEAPROOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
