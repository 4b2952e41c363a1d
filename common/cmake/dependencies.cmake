# What the libraries that students link depend on.

find_package(OpenCL REQUIRED)
find_path(GPULAB_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_path(GPULAB_XXHASH_DIR xxhash.h REQUIRED)
find_library(GPULAB_XXHASH_LIBRARY xxhash REQUIRED)

# The same as plain flags, for a compiler that is run without CMake.
set(GPULAB_SYSTEM_FLAGS -pthread)
foreach(folder IN LISTS OpenCL_INCLUDE_DIRS GPULAB_OPENCL_HPP_DIR)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        list(APPEND GPULAB_SYSTEM_FLAGS "-isystem${folder}")
    endif()
endforeach()

get_target_property(fmt_library fmt::fmt LOCATION)
set(GPULAB_SYSTEM_LIBRARIES "${OpenCL_LIBRARY}" "${fmt_library}" "${GPULAB_XXHASH_LIBRARY}")
foreach(library IN LISTS GPULAB_SYSTEM_LIBRARIES)
    get_filename_component(folder "${library}" DIRECTORY)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND GPULAB_SYSTEM_LIBRARIES "-Wl,-rpath,${folder}")
    endif()
endforeach()
list(APPEND GPULAB_SYSTEM_LIBRARIES -ldl)
