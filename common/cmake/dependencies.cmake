# What the libraries that students link depend on.

find_package(OpenCL REQUIRED)
find_path(GPULAB_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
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

# Lets a program find those libraries of the list `name` that lie outside the system's folders.
function(gpulab_add_run_paths name)
    foreach(library IN LISTS ${name})
        get_filename_component(folder "${library}" DIRECTORY)
        if(folder AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
            list(APPEND ${name} "-Wl,-rpath,${folder}")
        endif()
    endforeach()
    set(${name} "${${name}}" PARENT_SCOPE)
endfunction()

get_target_property(fmt_library fmt::fmt LOCATION)
set(GPULAB_SYSTEM_LIBRARIES "${fmt_library}" "${ICU_UC_LIBRARY}" "${GPULAB_XXHASH_LIBRARY}" -ldl)
gpulab_add_run_paths(GPULAB_SYSTEM_LIBRARIES)
set(GPULAB_OPENCL_LIBRARIES "${OpenCL_LIBRARY}")
gpulab_add_run_paths(GPULAB_OPENCL_LIBRARIES)

include("${CMAKE_CURRENT_LIST_DIR}/ranks.cmake")
