# The parts that need neither MPI nor Kokkos are always built, and so always tested.
gpulab_library(ranks SOURCES access_tracker.cpp launcher.cpp mpi_job.cpp shared_state.cpp)
gpulab_helper(coordinator coordinator_main.cpp gpulab_ranks)

if(GPULAB_HAS_RANKS)
    gpulab_library(rank SOURCES intercept_datatypes.cpp intercept_messages.cpp kokkos_hooks.cpp
        rank.cpp USES gpulab_ranks)
    target_include_directories(gpulab_rank PUBLIC include)
    target_compile_options(gpulab_rank PUBLIC ${GPULAB_RANK_FLAGS})
    gpulab_library(serve_rank SOURCES serve.cpp USES gpulab_rank)
endif()
