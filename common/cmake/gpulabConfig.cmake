# find_package(gpulab) in an exercise's folder. It uses the kit in GPULAB_KIT, or the one that
# tools/quickstart built, or the one on the PATH. If there is none, the kit is built along with the
# exercise.

get_filename_component(gpulab_source "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
if(GPULAB_KIT AND NOT EXISTS "${GPULAB_KIT}/bin/gpulab")
    message(FATAL_ERROR "GPULAB_KIT is ${GPULAB_KIT}, which has no bin/gpulab. Name the kit's "
        "build folder, or the prefix that it was installed to.")
elseif(NOT GPULAB_KIT)
    find_program(gpulab_program gpulab HINTS "${gpulab_source}/build/bin" NO_CACHE)
    if(gpulab_program)
        get_filename_component(gpulab_program "${gpulab_program}" REALPATH)
        get_filename_component(GPULAB_KIT "${gpulab_program}/../.." ABSOLUTE)
    else()
        set(GPULAB_KIT "${CMAKE_BINARY_DIR}/kit")
        set(GPULAB_BUILD_TOOLS ON CACHE BOOL "Build the gpulab program, not only the libraries")
        add_subdirectory("${gpulab_source}" "${GPULAB_KIT}" EXCLUDE_FROM_ALL)
    endif()
endif()
include("${GPULAB_KIT}/lib/cmake/gpulab/kit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/exercise.cmake")
