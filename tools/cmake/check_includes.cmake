# cmake -DFOLDER=tools/report -DALLOWED="report;result" -P check_includes.cmake
#
# Fails if a source file in FOLDER includes a header from a folder of tools/ that is not ALLOWED.
# The libraries of common/ need no such check: each has an include path of its own.
cmake_minimum_required(VERSION 3.22)

if(NOT TOOLS)
    set(TOOLS "${FOLDER}/..")
endif()
file(GLOB_RECURSE files "${FOLDER}/*.h" "${FOLDER}/*.cpp")
foreach(file IN LISTS files)
    file(STRINGS "${file}" includes REGEX "^#include [\"<]")
    foreach(include IN LISTS includes)
        if(include MATCHES "[\"<](\\.\\./)*((engine/|api/)?([a-z_]+))/")
            set(used "${CMAKE_MATCH_2}")
            if(IS_DIRECTORY "${TOOLS}/${used}" AND NOT CMAKE_MATCH_4 IN_LIST ALLOWED)
                message(FATAL_ERROR "${file} has `${include}`, but its folder may not use "
                    "tools/${used}. The layers are listed in tools/CMakeLists.txt.")
            endif()
        endif()
    endforeach()
endforeach()
