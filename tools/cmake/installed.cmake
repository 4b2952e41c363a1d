# find_package(gpulab) for a kit that is built or installed. It gives gpulab::util, gpulab::launch,
# gpulab::jit, gpulab::packing where MPI and Kokkos are found, and gpulab_exercise().

cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpulabTargets.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/packing.cmake")
if(GPULAB_HAS_PACKING AND NOT TARGET gpulab::packing)
    add_library(gpulab::packing INTERFACE IMPORTED)
    gpulab_set_up_packing(gpulab::packing "${CMAKE_CURRENT_LIST_DIR}/../../../include/gpulab-kit")
endif()

foreach(gpulab_component IN LISTS gpulab_FIND_COMPONENTS)
    if(gpulab_FIND_REQUIRED_${gpulab_component} AND NOT TARGET gpulab::${gpulab_component})
        set(gpulab_FOUND FALSE)
        string(CONCAT gpulab_NOT_FOUND_MESSAGE "There is no gpulab::${gpulab_component}. The "
            "components are util, launch, jit and, with MPI and Kokkos, packing.")
    endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/kit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/exercise.cmake")
