# In an install, the headers of all the libraries lie in one folder.
function(gpulab_public_headers target scope)
    foreach(folder IN LISTS ARGN)
        target_include_directories(${target} ${scope}
            "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}>")
    endforeach()
    target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:include/gpulab-kit>)
endfunction()

add_library(gpulab_util INTERFACE)
gpulab_public_headers(gpulab_util INTERFACE util/include util/legacy)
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
gpulab_public_headers(gpulab_jit PUBLIC jit/include util/include)
target_include_directories(gpulab_jit PRIVATE "${GPULAB_XXHASH_DIR}")
target_link_libraries(gpulab_jit PUBLIC fmt::fmt Threads::Threads PRIVATE "${GPULAB_XXHASH_LIBRARY}"
    ${CMAKE_DL_LIBS})
target_compile_definitions(gpulab_jit PRIVATE "GPULAB_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
target_compile_features(gpulab_jit PUBLIC cxx_std_20)

# The part of launch that is plain data. The judge links it, and must start where OpenCL is missing.
add_library(gpulab_launch_rules STATIC launch/src/device_facts.cpp launch/src/launch_rules.cpp)
gpulab_public_headers(gpulab_launch_rules PUBLIC launch/include)
target_link_libraries(gpulab_launch_rules PUBLIC gpulab_jit)
set_target_properties(gpulab_launch_rules PROPERTIES EXPORT_NAME detail_launch_rules)

add_library(gpulab_launch STATIC launch/src/checked_kernel.cpp launch/src/devices.cpp
    launch/src/resources.cpp)
target_link_libraries(gpulab_launch PUBLIC gpulab_launch_rules gpulab_util)

foreach(name util jit launch)
    add_library(gpulab::${name} ALIAS gpulab_${name})
    set_target_properties(gpulab_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()

include(cmake/packing.cmake)
if(GPULAB_HAS_PACKING)
    add_library(gpulab_packing INTERFACE)
    add_library(gpulab::packing ALIAS gpulab_packing)
    gpulab_set_up_packing(gpulab_packing "${CMAKE_CURRENT_SOURCE_DIR}/packing/include")
endif()
