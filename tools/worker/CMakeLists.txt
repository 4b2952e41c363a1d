gpulab_library(cases SOURCES case_arrays.cpp serve.cpp)
target_include_directories(gpulab_cases PUBLIC include)

gpulab_library(worker
    SOURCES case_memory.cpp intercept_launch.cpp intercept_memory.cpp intercept_program.cpp
            intercept_queue.cpp session.cpp trace.cpp
    USES gpulab_cases gpulab_launch ${CMAKE_DL_LIBS})

gpulab_library(serve SOURCES serve_opencl.cpp USES gpulab_worker)

gpulab_library(serve_cuda UNOPTIMIZED SOURCES serve_cuda.cpp USES gpulab_cases)
target_include_directories(gpulab_serve_cuda SYSTEM PRIVATE ../api/cuda/include)
