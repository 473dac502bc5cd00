find_package(GTest REQUIRED)
find_package(Boost REQUIRED)

add_executable(heap_listing tools/heap_listing.cpp)
target_link_libraries(heap_listing PRIVATE heapgraph)
add_executable(awkward_page tools/awkward_page.cpp)
target_link_libraries(awkward_page PRIVATE reports)

heaproot_sources(support_sources support/*.cpp fuzz/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "_test\\.cpp$|/driver/")
add_library(test_support STATIC ${support_sources})
set_target_properties(test_support PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(test_support PUBLIC reports ZLIB::ZLIB PkgConfig::zstd)
target_compile_definitions(test_support PUBLIC HEAPROOT_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures")

heaproot_sources(unit_test_sources *_test.cpp)
add_executable(unit_tests ${unit_test_sources})
heaproot_precompile(unit_tests <gmock/gmock.h> <nlohmann/json.hpp>)
target_link_libraries(unit_tests PRIVATE test_support GTest::gmock_main Boost::headers)
target_compile_definitions(unit_tests PRIVATE $<$<BOOL:${HEAPROOT_SANITIZE}>:HEAPROOT_SANITIZED>)
add_test(NAME unit_tests COMMAND unit_tests)

# Always compiled, so that it cannot rot, but linked only where there is libFuzzer.
add_library(fuzz_driver OBJECT fuzz/driver/libfuzzer.cpp)
target_link_libraries(fuzz_driver PUBLIC test_support)
if(HEAPROOT_FUZZ)
  add_custom_target(fuzzers)
  foreach(name containers clr stacks unwind code malloc metadata deps_file snapshot index gcdump nettrace etl settings
               expressions descriptor aot_names)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_driver)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -fuse-ld=lld)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
elseif(NOT MSVC AND NOT HEAPROOT_SANITIZE)
  # The code under test is optimised; the tests themselves only compile faster without.
  target_compile_options(test_support PUBLIC -O0)
endif()
