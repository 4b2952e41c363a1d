gpulab_library(backends USES ${CMAKE_DL_LIBS})
