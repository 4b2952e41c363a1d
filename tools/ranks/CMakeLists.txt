# The parts that need neither MPI nor Kokkos are always built, and so always tested.
gpulab_library(conductor SOURCES board.cpp device_watch.cpp launcher.cpp team.cpp
    USES gpulab_problem gpulab_result gpulab_launch_rules gpulab_toolchain)
target_include_directories(gpulab_conductor PUBLIC ..)

gpulab_helper(conductor conductor_main.cpp gpulab_conductor)

if(GPULAB_HAS_RANKS)
    gpulab_library(rank SOURCES intercept_datatypes.cpp intercept_messages.cpp kokkos_hooks.cpp
        rank.cpp USES gpulab_conductor)
    target_include_directories(gpulab_rank PUBLIC include ../worker/include)
    target_compile_options(gpulab_rank PUBLIC ${GPULAB_RANK_FLAGS})
    gpulab_library(serve_rank SOURCES serve.cpp USES gpulab_rank)
    gpulab_library(debug_rank UNOPTIMIZED SOURCES ../cli/debug_rank_main.cpp USES gpulab_rank)
    add_dependencies(gpulab-conductor gpulab_serve_rank gpulab_debug_rank)
endif()
