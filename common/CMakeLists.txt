# In an install, the headers of all the libraries lie in one folder.
function(gpulab_public_headers target scope)
    foreach(folder IN LISTS ARGN)
        target_include_directories(${target} ${scope}
            "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}>")
    endforeach()
    target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:include/gpulab-kit>)
endfunction()

add_library(gpulab_base STATIC base/src/device_facts.cpp base/src/files.cpp
    base/src/kernel_source.cpp base/src/parallel.cpp base/src/process.cpp base/src/quota.cpp
    base/src/supervisor.cpp base/src/text.cpp)
gpulab_public_headers(gpulab_base PUBLIC base/include)
target_include_directories(gpulab_base PRIVATE "${GPULAB_XXHASH_DIR}")
target_link_libraries(gpulab_base PUBLIC fmt::fmt Threads::Threads
    PRIVATE ICU::uc "${GPULAB_XXHASH_LIBRARY}")
target_compile_features(gpulab_base PUBLIC cxx_std_20)

add_library(gpulab_util INTERFACE)
gpulab_public_headers(gpulab_util INTERFACE util/include)
target_include_directories(gpulab_util SYSTEM INTERFACE ${OpenCL_INCLUDE_DIRS}
    "${GPULAB_OPENCL_HPP_DIR}")
target_compile_definitions(gpulab_util INTERFACE ${GPULAB_OPENCL_DEFINITIONS})
target_link_libraries(gpulab_util INTERFACE gpulab_base OpenCL::OpenCL)

add_library(gpulab_jit STATIC jit/src/compile_cache.cpp jit/src/jit.cpp)
gpulab_public_headers(gpulab_jit PUBLIC jit/include)
target_link_libraries(gpulab_jit PUBLIC gpulab_base PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(gpulab_jit PRIVATE "GPULAB_COMPILER=\"${CMAKE_CXX_COMPILER}\"")

add_library(gpulab_launch STATIC launch/src/checked_kernel.cpp launch/src/devices.cpp
    launch/src/launch_rules.cpp launch/src/resources.cpp)
gpulab_public_headers(gpulab_launch PUBLIC launch/include)
target_link_libraries(gpulab_launch PUBLIC gpulab_util)

foreach(name base util jit launch)
    add_library(gpulab::${name} ALIAS gpulab_${name})
    set_target_properties(gpulab_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()

include(cmake/packing.cmake)
if(GPULAB_HAS_PACKING)
    add_library(gpulab_packing INTERFACE)
    add_library(gpulab::packing ALIAS gpulab_packing)
    gpulab_set_up_packing(gpulab_packing "${CMAKE_CURRENT_SOURCE_DIR}/packing/include")
endif()
