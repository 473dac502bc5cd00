# Turns the page's script and style, and the modules of d3 that they use, into a C++ header. Nothing but CMake runs, so
# this works in a cross build; and it runs when configuring, so that clang-tidy finds the header without a build.

find_path(HEAPROOT_D3 d3-hierarchy/dist/d3-hierarchy.min.js PATHS /usr/share/nodejs NO_CMAKE_FIND_ROOT_PATH
          DOC "The folder that holds d3-array and d3-hierarchy")

# Appends the files to a variable. Browsers drop carriage returns before they hash a script.
function(heaproot_append_files variable)
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    string(REPLACE "\r" "" text "${text}")
    string(APPEND ${variable} "${text}\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

# The SHA-256 of the text in base 64, as a Content-Security-Policy names it.
function(heaproot_policy_hash result text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(digit RANGE 42)
    math(EXPR start "${digit} / 2 * 3")
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    math(EXPR value "(0x${twelve_bits} >> (6 - ${digit} % 2 * 6)) & 63")
    string(SUBSTRING ${alphabet} ${value} 1 letter)
    string(APPEND encoded ${letter})
  endforeach()
  set(${result} "sha256-${encoded}=" PARENT_SCOPE)
endfunction()

# Appends a constant to a variable. It is an array, because compilers limit the length of a string literal.
function(heaproot_append_constant variable name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," letters "${hex}")
  string(APPEND ${variable} "inline constexpr char ${name}Letters[] = {\n${letters}};\n"
         "inline constexpr std::string_view ${name}(${name}Letters, sizeof ${name}Letters);\n")
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

function(heaproot_embed_page header)
  set(script "")
  set(notices "")
  foreach(module d3-array d3-hierarchy)
    set(library ${HEAPROOT_D3}/${module}/dist/${module}.min.js)
    set(licence ${HEAPROOT_D3}/${module}/LICENSE)
    if(NOT EXISTS ${licence})
      set(licence ${HEAPROOT_D3}/../doc/node-${module}/copyright)
    endif()
    if(NOT EXISTS ${library} OR NOT EXISTS ${licence})
      message(FATAL_ERROR "The HTML report needs ${module} with its licence. Install Debian's node-${module}, or set "
                          "HEAPROOT_D3 to a node_modules folder that holds it.")
    endif()
    heaproot_append_files(script ${library})
    heaproot_append_files(notices ${licence})
  endforeach()

  set(page ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
  string(APPEND script "(() => {\n\"use strict\";\n")
  heaproot_append_files(script ${page}/elements.js ${page}/quantities.js ${page}/table.js ${page}/parts.js
                        ${page}/icicle.js ${page}/plot.js ${page}/chart.js ${page}/paths.js ${page}/explorer.js
                        ${page}/main.js)
  string(APPEND script "})();\n")
  set(style "")
  heaproot_append_files(style ${page}/theme.css ${page}/blocks.css ${page}/figures.css ${page}/explorer.css
                        ${page}/print.css)
  string(TOLOWER "${script}${style}" inlined)
  if(inlined MATCHES "</script|</style|<!--")
    message(FATAL_ERROR "The HTML report's script or style contains ${CMAKE_MATCH_0}, which would break the page.")
  endif()

  set(constants "")
  heaproot_policy_hash(script_hash "${script}")
  heaproot_policy_hash(style_hash "${style}")
  heaproot_append_constant(constants kPageScript "${script}")
  heaproot_append_constant(constants kPageScriptHash "${script_hash}")
  heaproot_append_constant(constants kPageStyle "${style}")
  heaproot_append_constant(constants kPageStyleHash "${style_hash}")
  heaproot_append_constant(constants kPageNotices "${notices}")
  file(CONFIGURE OUTPUT ${header} @ONLY
       CONTENT "#pragma once\n#include <string_view>\nnamespace heaproot::html {\n@constants@}\n")
endfunction()
