# What a student's host.cpp is compiled and linked with, by the judge or by its folder's own CMake.

foreach(folder ../common/base ../common/util ../common/launch ../common/jit ../common/packing
               problem worker ranks)
    gpulab_stage_folder(${folder}/include include/gpulab-kit)
endforeach()

# All of the worker and rank libraries is linked, or a call that only a later library makes would go
# untraced.
set(worker_parts -Wl,--whole-archive worker -Wl,--no-whole-archive cases launch jit result base
    ${GPULAB_OPENCL_LIBRARIES})
set(rank_parts -Wl,--whole-archive rank -Wl,--no-whole-archive ranks jit result base
    ${GPULAB_RANK_SYSTEM_LIBRARIES})
set(debug_parts one_case compare text problem)
set(GPULAB_WORKER_LIBRARIES serve ${worker_parts})
set(GPULAB_DEBUG_LIBRARIES debug ${debug_parts} ${worker_parts} "${GPULAB_NETTLE_LIBRARY}")
set(GPULAB_RANK_LIBRARIES serve_rank ${rank_parts})
set(GPULAB_DEBUG_RANK_LIBRARIES debug_rank ${debug_parts} ${rank_parts} "${GPULAB_NETTLE_LIBRARY}")
set(GPULAB_PROGRAM_LIBRARIES launch jit base ${GPULAB_OPENCL_LIBRARIES}) # For `gpulab run`.
set(GPULAB_CUDA_WORKER_LIBRARIES serve_cuda cases base)
foreach(list PROGRAM CUDA_WORKER WORKER DEBUG RANK DEBUG_RANK)
    foreach(name IN LISTS GPULAB_${list}_LIBRARIES)
        if(TARGET gpulab_${name} AND NOT gpulab_${name} IN_LIST GPULAB_LINKED_TARGETS)
            list(APPEND GPULAB_LINKED_TARGETS gpulab_${name})
        endif()
    endforeach()
    list(TRANSFORM GPULAB_${list}_LIBRARIES REPLACE "^([a-z_]+)$" "libgpulab_\\1.a")
endforeach()
add_dependencies(gpulab ${GPULAB_LINKED_TARGETS})

if(GPULAB_HAS_RANKS)
    set(GPULAB_LAUNCHER mpiexec)
    if(MPIEXEC_EXECUTABLE)
        set(GPULAB_LAUNCHER "${MPIEXEC_EXECUTABLE}")
    endif()
endif()
configure_file(cmake/toolchain.h.in generated/toolchain.h @ONLY)
configure_file(../common/cmake/kit.cmake.in "${PROJECT_BINARY_DIR}/lib/cmake/gpulab/kit.cmake"
    @ONLY)
