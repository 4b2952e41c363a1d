gpulab_library(backends UNOPTIMIZED USES ${CMAKE_DL_LIBS})
