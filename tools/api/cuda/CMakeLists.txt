# The engine's CUDA runtime, and the headers that programs are compiled with.
gpulab_driver(cuda)
target_include_directories(gpulab_cuda SYSTEM PUBLIC include)
gpulab_stage_folder(include include/gpulab-cuda)

# Programs include these too, for what cuda_runtime.h has here.
file(CONFIGURE OUTPUT alias.h CONTENT "#include <cuda_runtime.h>\n")
foreach(name builtin_types cuda_profiler_api device_atomic_functions device_functions
        device_launch_parameters driver_functions math_functions vector_functions)
    gpulab_stage("${CMAKE_CURRENT_BINARY_DIR}/alias.h" include/gpulab-cuda/${name}.h)
endforeach()
