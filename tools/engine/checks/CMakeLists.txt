gpulab_library(checks)
