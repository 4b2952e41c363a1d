gpulab_library(problem USES "${GPULAB_NETTLE_LIBRARY}")
target_include_directories(gpulab_problem PUBLIC include)
