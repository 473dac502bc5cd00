# CPack reads this once for each kind of package.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(components program files debian)
elseif(CPACK_GENERATOR STREQUAL "TGZ" AND NOT CPACK_HEAPROOT_PROGRAM_IS_STATIC)
  set(components static files zsh)
else()
  set(components program files zsh)
endif()

list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
set(CPACK_INSTALL_CMAKE_PROJECTS "")
foreach(component IN LISTS components)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} heaproot ${component} /)
endforeach()
