gpulab_library(judge)
