cmake_minimum_required(VERSION 3.22)
project(gpulab VERSION 0.1.0 LANGUAGES C CXX
    DESCRIPTION "A lab kit for GPU programming courses that needs no GPU")

option(GPULAB_BUILD_TOOLS "Build the gpulab program, not only the libraries"
    ${PROJECT_IS_TOP_LEVEL})
option(GPULAB_BUILD_TESTS "Build the tests" OFF)
option(GPULAB_BUILD_BENCH "Build the benchmark, which needs OpenBLAS and CLBlast" OFF)
option(GPULAB_SANITIZE "Build with ASan and UBSan" OFF)
option(GPULAB_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
    # -O3 makes the build slower and the kit no faster.
    set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Flags of a release build" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Most of a file's compile time goes to its headers, so a library's files are compiled together.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endif()

# The build tree mirrors an install tree: the program finds its files relative to itself.
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gpulab")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gpulab")

# The course's solutions are a component of their own, and are installed only when it is named.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kit)

include(common/cmake/flags.cmake)
include(common/cmake/dependencies.cmake)
add_compile_options(${GPULAB_WARNING_FLAGS} $<$<BOOL:${GPULAB_WERROR}>:-Werror>)

if(GPULAB_SANITIZE)
    include(tools/cmake/sanitize.cmake)
endif()

add_subdirectory(common)
if(GPULAB_BUILD_TOOLS)
    add_subdirectory(tools)
endif()
if(GPULAB_BUILD_TOOLS AND PROJECT_IS_TOP_LEVEL)
    include(tools/cmake/install.cmake)
    include(tools/cmake/package.cmake)
endif()

if(GPULAB_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
