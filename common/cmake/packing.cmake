# The packing library is all headers, so it takes the MPI and Kokkos of the project that uses it.

set(GPULAB_HAS_PACKING OFF)
if(GPULAB_HAS_RANKS OR (MPI_CXX_FOUND AND TARGET Kokkos::kokkos))
    set(GPULAB_HAS_PACKING ON)
endif()

function(gpulab_set_up_packing target headers)
    target_include_directories(${target} INTERFACE "${headers}")
    target_compile_features(${target} INTERFACE cxx_std_20)
    if(TARGET Kokkos::kokkos) # The project has found its own, such as one for a GPU.
        target_link_libraries(${target} INTERFACE Kokkos::kokkos MPI::MPI_CXX)
    else()
        target_compile_options(${target} INTERFACE ${GPULAB_RANK_FLAGS})
        target_link_libraries(${target} INTERFACE ${GPULAB_RANK_SYSTEM_LIBRARIES} -ldl)
    endif()
endfunction()
