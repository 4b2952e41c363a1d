# The main() of the program that CMake builds in an exercise's folder, for a debugger.
gpulab_library(one_case UNOPTIMIZED SOURCES one_case.cpp)
gpulab_library(debug UNOPTIMIZED SOURCES debug_main.cpp USES gpulab_one_case)
if(GPULAB_HAS_RANKS)
    gpulab_library(debug_rank UNOPTIMIZED SOURCES debug_rank_main.cpp USES gpulab_rank)
endif()
