gpulab_library(link UNOPTIMIZED)
