gpulab_library(result)
