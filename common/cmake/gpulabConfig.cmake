# find_package(gpulab) in an exercise's folder. It uses the kit that tools/quickstart built, or the
# one in GPULAB_KIT. If there is none, the kit is built along with the exercise.

get_filename_component(gpulab_source "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
if(NOT GPULAB_KIT)
    set(GPULAB_KIT "${gpulab_source}/build")
endif()
if(NOT EXISTS "${GPULAB_KIT}/bin/gpulab")
    set(GPULAB_KIT "${CMAKE_BINARY_DIR}/kit")
    add_subdirectory("${gpulab_source}" "${GPULAB_KIT}" EXCLUDE_FROM_ALL)
endif()
include("${GPULAB_KIT}/lib/cmake/gpulab/kit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/exercise.cmake")
