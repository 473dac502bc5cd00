# What `cmake --install` and the packages hold. There are no headers or libraries: see docs/install.md.
include(GNUInstallDirs)

install(TARGETS heaproot COMPONENT program)
install(FILES README.md LICENSE THIRD-PARTY-NOTICES.md TYPE DOC COMPONENT files)
install(DIRECTORY docs TYPE DOC COMPONENT files)
install(FILES checkpoint/HeapCheckpoint.cs packaging/heaproot-alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/heaproot COMPONENT files)

# ---- Licences, from the Debian packages that the libraries come from
set(licensed libfmt-dev libcli11-dev nlohmann-json3-dev libexpected-dev libtomlplusplus-dev libzstd-dev zlib1g-dev
  libarchive-dev libprotozero-dev liblzma5 libbz2-1.0 liblz4-1
  libxxhash-dev libsqlite3-dev libroaring-dev libutfcpp-dev libpugixml-dev libcpp-httplib-dev
  node-d3-array node-d3-hierarchy g++)
if(WIN32)
  list(APPEND licensed mingw-w64-common)
else()
  list(APPEND licensed llvm-19-dev libc6-dev libnettle8)
endif()
foreach(package IN LISTS licensed)
  set(notice /usr/share/doc/${package}/copyright)
  if(package STREQUAL "g++")
    string(REGEX MATCH "^[0-9]+" gcc_major "${CMAKE_CXX_COMPILER_VERSION}")
    set(notice /usr/share/doc/gcc-${gcc_major}-base/copyright)
  endif()
  file(REAL_PATH ${notice} notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses RENAME ${package}.txt COMPONENT files OPTIONAL)
endforeach()
# libboost-graph-dev only points to the package of the current version, which has Boost's notices.
file(STRINGS ${BOOST_GRAPH_HEADERS}/boost/version.hpp boost_version REGEX "^#define BOOST_LIB_VERSION")
string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" boost_version "${boost_version}")
install(FILES /usr/share/doc/libboost${boost_version}-dev/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses
        RENAME libboost-dev.txt COMPONENT files OPTIONAL)
foreach(licence Apache-2.0 CC0-1.0 GPL-3 LGPL-2.1 LGPL-3)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses RENAME ${licence}.txt
          COMPONENT files OPTIONAL)
endforeach()

# ---- The man page and the completions, which the program prints
set(HEAPROOT_HOST_PROGRAM "" CACHE FILEPATH "For a cross build: a heaproot that runs here, to print the man page")
set(generator ${HEAPROOT_HOST_PROGRAM})
if(NOT CMAKE_CROSSCOMPILING)
  set(generator heaproot)
endif()
if(generator)
  set(manual ${PROJECT_BINARY_DIR}/manual)
  add_custom_command(OUTPUT ${manual}/heaproot.1 ${manual}/heaproot ${manual}/_heaproot DEPENDS ${generator} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${manual}
    COMMAND ${generator} generate man -o ${manual}/heaproot.1
    COMMAND ${generator} generate bash -o ${manual}/heaproot
    COMMAND ${generator} generate zsh -o ${manual}/_heaproot)
  install(FILES ${manual}/heaproot.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT files)
  install(FILES ${manual}/heaproot DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT files)
  install(FILES ${manual}/_heaproot DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT zsh)
  # Under /usr, Debian looks here.
  install(FILES ${manual}/_heaproot DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions COMPONENT debian
          EXCLUDE_FROM_ALL)
  set(manual_page ${manual}/heaproot.1)
endif()
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT debian EXCLUDE_FROM_ALL)
add_custom_target(installable ALL DEPENDS ${manual_page})
add_dependencies(installable heaproot)

# ---- The static binary: the same objects, linked against archives
if(HEAPROOT_STATIC)
  add_executable(heaproot_static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:heaproot>)
  set_target_properties(heaproot_static PROPERTIES OUTPUT_NAME heaproot LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/static)
  add_dependencies(heaproot_static installable)
  # By file, since a layer's target would bring its shared libraries along. Each comes before the layers that it uses.
  foreach(layer IN LISTS HEAPROOT_LAYERS)
    list(PREPEND archives $<TARGET_FILE:${layer}>)
  endforeach()
  list(APPEND archives $<TARGET_FILE:http_static>)
  add_dependencies(heaproot_static http_static)
  get_property(llvm_archives GLOBAL PROPERTY HEAPROOT_LLVM_LIBRARIES)
  list(APPEND archives ${llvm_archives})
  foreach(library fmt sqlite3 pugixml roaring archive nettle lzma bz2 lz4 zstd xxhash z)
    find_library(HEAPROOT_STATIC_${library} lib${library}.a REQUIRED)
    list(APPEND archives ${HEAPROOT_STATIC_${library}})
  endforeach()
  target_link_libraries(heaproot_static PRIVATE ${archives} Threads::Threads)
  target_link_options(heaproot_static PRIVATE -static LINKER:--gc-sections)
  install(TARGETS heaproot_static COMPONENT static EXCLUDE_FROM_ALL)
endif()

# ---- Packages
set(CPACK_PACKAGE_CONTACT "The heaproot authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds memory leaks in .NET programs")
set(CPACK_PACKAGE_DESCRIPTION "It reads dumps and running processes, and names the field that holds the growth.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageContents.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(CMAKE_CROSSCOMPILING)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_HEAPROOT_PROGRAM_IS_STATIC ON)
elseif(HEAPROOT_STATIC)
  set(CPACK_GENERATOR DEB TGZ)
else()
  set(CPACK_GENERATOR DEB)
endif()
include(CPack)
