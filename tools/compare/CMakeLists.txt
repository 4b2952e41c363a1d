gpulab_library(compare)
