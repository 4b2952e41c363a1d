gpulab_library(gpu)
