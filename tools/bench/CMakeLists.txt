find_package(CLBlast REQUIRED)
find_library(GPULAB_OPENBLAS_LIBRARY openblas REQUIRED)
find_path(GPULAB_OPENBLAS_DIR openblas_config.h PATH_SUFFIXES openblas REQUIRED)

set(contestant "${PROJECT_SOURCE_DIR}/solutions/03-matmul/matmul-fast/host.cpp")
add_executable(gpulab-bench main.cpp accuracy.cpp ceilings.cpp latency.cpp libraries.cpp matmul.cpp
    native.cpp engine.cpp grading.cpp native_nbody.cpp packing.cpp prediction.cpp registers.cpp
    solutions.cpp "${contestant}")
target_include_directories(gpulab-bench PRIVATE ../worker/include
    "${PROJECT_SOURCE_DIR}/exercises/03-matmul/problem")
target_include_directories(gpulab-bench SYSTEM PRIVATE "${GPULAB_OPENBLAS_DIR}")
target_link_libraries(gpulab-bench PRIVATE gpulab_judge gpulab_meter clblast
    "${GPULAB_OPENBLAS_LIBRARY}")
set_source_files_properties(native.cpp PROPERTIES COMPILE_OPTIONS
    "-O3;-march=native;-ffp-contract=fast")
set_source_files_properties(native_nbody.cpp PROPERTIES COMPILE_OPTIONS
    "-O3;-march=native;-ffast-math")
set_source_files_properties("${contestant}" PROPERTIES COMPILE_OPTIONS -Wno-conversion)
set_target_properties(gpulab-bench PROPERTIES UNITY_BUILD OFF
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_executable(gpulab-bench-workloads workloads_main.cpp)
target_link_libraries(gpulab-bench-workloads PRIVATE gpulab_util)
set_target_properties(gpulab-bench-workloads PROPERTIES RUNTIME_OUTPUT_DIRECTORY
    "${PROJECT_BINARY_DIR}/libexec/gpulab")
add_dependencies(gpulab-bench gpulab gpulab-bench-workloads)

if(GPULAB_HAS_RANKS)
    add_executable(gpulab-bench-packing packing_on_ranks.cpp)
    target_link_libraries(gpulab-bench-packing PRIVATE gpulab::packing)
    set_target_properties(gpulab-bench-packing PROPERTIES RUNTIME_OUTPUT_DIRECTORY
        "${PROJECT_BINARY_DIR}/libexec/gpulab")
    add_dependencies(gpulab-bench gpulab-bench-packing)
endif()
