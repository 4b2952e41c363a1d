# The one source of compiler flags, for the kit, for `gpulab check` and for an exercise's own build.

set(GPULAB_OPENCL_DEFINITIONS
    CL_TARGET_OPENCL_VERSION=120
    CL_HPP_TARGET_OPENCL_VERSION=120
    CL_HPP_MINIMUM_OPENCL_VERSION=120
    CL_HPP_CL_1_2_DEFAULT_BUILD # Else `cl::Program(context, source, true)` asks for OpenCL C 2.0.
    CL_HPP_ENABLE_EXCEPTIONS)

# A student's host.cpp only enqueues work, so it is not optimised: it compiles sooner, and a crash
# has an exact line.
list(TRANSFORM GPULAB_OPENCL_DEFINITIONS PREPEND -D OUTPUT_VARIABLE GPULAB_HOST_FLAGS)
list(APPEND GPULAB_HOST_FLAGS -std=c++20 -O0 -Wall -Werror=return-type
    --include=gpulab/detail/entry.h)

# Kokkos kernels are host code, so a program that runs on ranks is built twice: optimised, and with
# a call ahead of each memory access, which tools/ranks/kokkos_hooks.cpp answers.
set(GPULAB_FAST_RANK_FLAGS -O2)
set(GPULAB_INSTRUMENTED_RANK_FLAGS -DKOKKOS_ENABLE_DEBUG_BOUNDS_CHECK -fsanitize=kernel-address)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    list(APPEND GPULAB_INSTRUMENTED_RANK_FLAGS -mllvm -asan-instrumentation-with-call-threshold=0
        -mllvm -asan-stack=0 -mllvm -asan-globals=0)
endif()

# Clang compiles CUDA with the kit's own headers, and looks for no toolkit. It takes what nvcc takes
# by default: C++17, for the T4, and with no error for what nvcc only warns of. The SDK's
# version makes it launch kernels as a toolkit of today does.
set(GPULAB_CUDA_FLAGS -x cuda -std=gnu++17 -nocudainc -nocudalib --cuda-path=/nonexistent
    --cuda-gpu-arch=sm_75 -Xclang -target-sdk-version=11.0
    -D__CUDACC__ -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=8
    -fno-strict-return -fno-strict-aliasing -Wno-c++11-narrowing -Wno-register
    -Wno-reserved-user-defined-literal -Wno-unused-command-line-argument)

# Clang would take the newest GCC's standard library, of which only a part may be installed.
foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    if(folder MATCHES "/c\\+\\+/")
        list(APPEND GPULAB_CUDA_FLAGS -stdlib++-isystem "${folder}")
    endif()
endforeach()
list(TRANSFORM CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES PREPEND -L
    OUTPUT_VARIABLE GPULAB_STANDARD_LIBRARY_FLAGS)
list(APPEND GPULAB_STANDARD_LIBRARY_FLAGS -lstdc++ -lm)

set(GPULAB_PROBLEM_FLAGS -std=c++20 -O2 -Wall -fPIC -shared)

# Designated initialisers leave members out on purpose. GCC 12 has false alarms about std::string
# (restrict) and std::optional (maybe-uninitialized).
set(GPULAB_WARNING_FLAGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
