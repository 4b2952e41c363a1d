gpulab_library(judge UNOPTIMIZED)
