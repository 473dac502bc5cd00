# Gives dumpreader either the readers in llvm/ or without_llvm.cpp.
include(CMakeDependentOption)
cmake_dependent_option(HEAPROOT_LLVM "Read native symbols with LLVM 19" ON "NOT CMAKE_CROSSCOMPILING" OFF)

get_target_property(sources dumpreader SOURCES)
set(llvm_sources ${sources})
list(FILTER llvm_sources INCLUDE REGEX "/symbols/llvm/[^/]*$")
list(REMOVE_ITEM sources ${llvm_sources})
if(HEAPROOT_LLVM)
  list(FILTER sources EXCLUDE REGEX "/without_llvm\\.cpp$")
endif()
set_target_properties(dumpreader PROPERTIES SOURCES "${sources}")
if(NOT HEAPROOT_LLVM)
  return()
endif()

# LLVM's own CMake package would also link Z3, which is never called. The shared library would slow every start.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config)
execute_process(COMMAND ${LLVM_CONFIG} --version --includedir --link-static --libfiles debuginfodwarf debuginfopdb
  OUTPUT_VARIABLE llvm_answer ERROR_QUIET)
separate_arguments(llvm_libraries NATIVE_COMMAND "${llvm_answer}")
list(POP_FRONT llvm_libraries llvm_version llvm_includes)
if(NOT llvm_version MATCHES "^19\\." OR NOT llvm_libraries)
  message(FATAL_ERROR "Native symbols need LLVM 19's static libraries (Debian: llvm-19-dev). Install them, set "
                      "LLVM_CONFIG to their llvm-config, or do without by -DHEAPROOT_LLVM=OFF.")
endif()

add_library(llvm_readers OBJECT ${llvm_sources})
set_target_properties(llvm_readers PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(llvm_readers PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(llvm_readers SYSTEM PRIVATE ${llvm_includes})
target_link_libraries(llvm_readers PRIVATE tl::expected)
if(HEAPROOT_SANITIZE)
  # LLVM's inline allocators would poison memory that its libraries, built without ASan, never unpoison.
  target_compile_options(llvm_readers PRIVATE -fno-sanitize=all)
endif()
target_sources(dumpreader PRIVATE $<TARGET_OBJECTS:llvm_readers>)
target_link_libraries(dumpreader PRIVATE ${llvm_libraries} ${CMAKE_DL_LIBS})
set_property(GLOBAL PROPERTY HEAPROOT_LLVM_LIBRARIES ${llvm_libraries})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Most of what those libraries pull in is for compilers.
  target_link_options(dumpreader INTERFACE LINKER:--gc-sections)
endif()
