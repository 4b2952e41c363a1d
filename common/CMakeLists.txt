add_library(gpulab_util INTERFACE)
target_include_directories(gpulab_util INTERFACE util/include util/legacy)
target_include_directories(gpulab_util SYSTEM INTERFACE ${OpenCL_INCLUDE_DIRS}
    "${GPULAB_OPENCL_HPP_DIR}")
target_compile_definitions(gpulab_util INTERFACE ${GPULAB_OPENCL_DEFINITIONS})
target_link_libraries(gpulab_util INTERFACE OpenCL::OpenCL)

# Text decoding is all that jit takes from util, so it needs no OpenCL.
add_library(gpulab_jit STATIC
    jit/src/compile_cache.cpp
    jit/src/files.cpp
    jit/src/jit.cpp
    jit/src/process.cpp
    jit/src/quota.cpp
    jit/src/supervisor.cpp)
target_include_directories(gpulab_jit PUBLIC jit/include util/include PRIVATE
    "${GPULAB_XXHASH_DIR}")
target_link_libraries(gpulab_jit PUBLIC fmt::fmt Threads::Threads PRIVATE "${GPULAB_XXHASH_LIBRARY}"
    ${CMAKE_DL_LIBS})
target_compile_definitions(gpulab_jit PRIVATE "GPULAB_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
target_compile_features(gpulab_jit PUBLIC cxx_std_20)

# The part of launch that is plain data. The judge links it, and must start where OpenCL is missing.
add_library(gpulab_launch_rules STATIC launch/src/device_facts.cpp launch/src/launch_rules.cpp)
target_include_directories(gpulab_launch_rules PUBLIC launch/include)
target_link_libraries(gpulab_launch_rules PUBLIC gpulab_jit)

add_library(gpulab_launch STATIC launch/src/checked_kernel.cpp launch/src/devices.cpp
    launch/src/resources.cpp)
target_link_libraries(gpulab_launch PUBLIC gpulab_launch_rules gpulab_util)

foreach(name util jit launch)
    add_library(gpulab::${name} ALIAS gpulab_${name})
endforeach()

# A project that has found its own Kokkos, such as one for a GPU, keeps it.
if(GPULAB_HAS_RANKS OR (MPI_CXX_FOUND AND TARGET Kokkos::kokkos))
    add_library(gpulab_packing INTERFACE)
    add_library(gpulab::packing ALIAS gpulab_packing)
    target_include_directories(gpulab_packing INTERFACE packing/include)
    target_compile_features(gpulab_packing INTERFACE cxx_std_20)
    if(TARGET Kokkos::kokkos)
        target_link_libraries(gpulab_packing INTERFACE Kokkos::kokkos MPI::MPI_CXX)
    else()
        target_compile_options(gpulab_packing INTERFACE ${GPULAB_RANK_FLAGS})
        target_link_libraries(gpulab_packing INTERFACE ${GPULAB_RANK_SYSTEM_LIBRARIES} -ldl)
    endif()
endif()
