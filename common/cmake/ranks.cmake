# MPI and Kokkos, both optional. GPULAB_HAS_RANKS says whether both were found.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

# By its files, because the CMake package of Debian 12's Kokkos names a folder that does not exist.
find_path(GPULAB_KOKKOS_DIR Kokkos_Core.hpp PATH_SUFFIXES kokkos trilinos)
find_library(GPULAB_KOKKOS_LIBRARY NAMES kokkoscore trilinos_kokkoscore)

set(GPULAB_HAS_RANKS OFF)
if(NOT MPI_CXX_FOUND OR NOT GPULAB_KOKKOS_DIR OR NOT GPULAB_KOKKOS_LIBRARY)
    message(STATUS "MPI or Kokkos was not found: the exercises that need them will not run")
    return()
endif()
set(GPULAB_HAS_RANKS ON)

# As plain flags, for a compiler that is run without CMake.
list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE GPULAB_RANK_FLAGS)
foreach(folder IN LISTS MPI_CXX_INCLUDE_DIRS GPULAB_KOKKOS_DIR)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        list(APPEND GPULAB_RANK_FLAGS "-isystem${folder}")
    endif()
endforeach()
set(GPULAB_RANK_SYSTEM_LIBRARIES "${GPULAB_KOKKOS_LIBRARY}" ${MPI_CXX_LIBRARIES})
gpulab_add_run_paths(GPULAB_RANK_SYSTEM_LIBRARIES)

file(STRINGS "${GPULAB_KOKKOS_DIR}/KokkosCore_config.h" openmp REGEX
    "^#define KOKKOS_ENABLE_OPENMP$")
if(openmp)
    list(APPEND GPULAB_RANK_FLAGS -fopenmp)
    list(APPEND GPULAB_RANK_SYSTEM_LIBRARIES -fopenmp)
endif()
