# Fails if a file under FOLDER includes a header of a layer that matches FORBIDDEN.
file(GLOB_RECURSE sources ${FOLDER}/*.h ${FOLDER}/*.cpp)
foreach(source IN LISTS sources)
  file(STRINGS ${source} offending REGEX "^#include [\"<](\\.\\./)*(${FORBIDDEN})/")
  if(offending)
    message(FATAL_ERROR "${source} depends on a layer above its own: ${offending}")
  endif()
endforeach()
