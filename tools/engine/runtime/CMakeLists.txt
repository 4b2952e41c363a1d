gpulab_library(runtime)
