# Each top-level folder is one library, which may include only itself and the layers before it.
set(HEAPROOT_LAYERS dumpreader heapgraph sampler reports cli)

function(heaproot_layer layer)
  add_library(${layer} STATIC ${ARGN})
  target_include_directories(${layer} PUBLIC ${PROJECT_SOURCE_DIR})

  list(FIND HEAPROOT_LAYERS ${layer} position)
  list(SUBLIST HEAPROOT_LAYERS ${position} -1 above)
  list(REMOVE_ITEM above ${layer})
  list(APPEND above tests)
  list(JOIN above "|" forbidden)
  add_custom_command(TARGET ${layer} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DFORBIDDEN=${forbidden}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
endfunction()
