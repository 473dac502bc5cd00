find_package(GTest REQUIRED)
find_package(Boost REQUIRED)

add_executable(heap_listing tools/heap_listing.cpp)
target_link_libraries(heap_listing PRIVATE heapgraph)
add_executable(awkward_page tools/awkward_page.cpp)
target_link_libraries(awkward_page PRIVATE reports)

heaproot_sources(unit_test_sources support/*.cpp *_test.cpp)
add_executable(unit_tests ${unit_test_sources})
heaproot_precompile(unit_tests <gmock/gmock.h> <nlohmann/json.hpp>)
target_link_libraries(unit_tests PRIVATE reports GTest::gmock_main Boost::headers ZLIB::ZLIB PkgConfig::zstd)
target_compile_definitions(unit_tests PRIVATE HEAPROOT_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")
if(NOT MSVC AND NOT HEAPROOT_SANITIZE)
  # The code under test is optimised; the tests themselves only compile faster without.
  target_compile_options(unit_tests PRIVATE -O0)
endif()
add_test(NAME unit_tests COMMAND unit_tests)
