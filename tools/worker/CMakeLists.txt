gpulab_library(worker
    SOURCES case_memory.cpp intercept_launch.cpp intercept_memory.cpp intercept_program.cpp
            intercept_queue.cpp session.cpp trace.cpp
    USES gpulab_launch ${CMAKE_DL_LIBS})
target_include_directories(gpulab_worker PUBLIC include)

gpulab_library(serve SOURCES serve.cpp USES gpulab_worker)
