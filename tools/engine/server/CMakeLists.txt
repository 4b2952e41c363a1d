gpulab_library(server)
