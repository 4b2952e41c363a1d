# Declares the exercise in the current folder: a program of the folder's name that runs host.cpp on
# one case, for a debugger, what an editor needs to read kernel.cu, and a test that gives the verdict.
macro(gpulab_exercise)
    enable_testing()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    gpulab_detail_exercise()
endmacro()

function(gpulab_detail_program folder id problem)
    set(libraries ${GPULAB_DEBUG_LIBRARIES})
    set(flags -g ${GPULAB_SYSTEM_FLAGS})
    file(STRINGS exercise.toml on_ranks REGEX "^[ \t]*kind[ \t]*=[ \t]*[\"']mpi")
    if(on_ranks AND NOT GPULAB_HAS_RANKS)
        message(FATAL_ERROR "${id} needs MPI and Kokkos. Install the packages libopenmpi-dev, "
            "openmpi-bin and libtrilinos-kokkos-dev, then build the kit again.")
    elseif(on_ranks)
        set(libraries ${GPULAB_DEBUG_RANK_LIBRARIES})
        list(APPEND flags ${GPULAB_RANK_FLAGS})
    endif()

    file(CONFIGURE OUTPUT folder.cpp @ONLY
         CONTENT "extern const char* const gpulabExerciseFolder = R\"cmake(@folder@)cmake\";\n")
    add_executable(${id} host.cpp "${problem}/problem.cpp" "${CMAKE_CURRENT_BINARY_DIR}/folder.cpp")
    set_source_files_properties(host.cpp PROPERTIES COMPILE_OPTIONS "${GPULAB_HOST_FLAGS}")
    target_compile_features(${id} PRIVATE cxx_std_20)
    target_compile_options(${id} PRIVATE ${flags})
    target_include_directories(${id} PRIVATE . problem "${problem}"
        "${GPULAB_KIT}/include/gpulab-kit")
    list(TRANSFORM libraries PREPEND "${GPULAB_KIT}/lib/gpulab/" REGEX "^lib")
    target_link_libraries(${id} PRIVATE ${libraries} ${GPULAB_SYSTEM_LIBRARIES} -pthread)
    if(TARGET gpulab)
        add_dependencies(${id} gpulab)
    endif()
endfunction()

# A target that is never built. It puts Clang's flags for kernel.cu into compile_commands.json.
function(gpulab_detail_cuda_commands id problem)
    add_library(${id}-cuda OBJECT EXCLUDE_FROM_ALL kernel.cu)
    list(JOIN GPULAB_CUDA_FLAGS "' '" flags)
    set_source_files_properties(kernel.cu PROPERTIES LANGUAGE CXX)
    target_compile_options(${id}-cuda PRIVATE "SHELL:'${flags}'" --cuda-host-only
        --include=cuda_runtime.h)
    target_include_directories(${id}-cuda PRIVATE problem "${problem}")
    target_include_directories(${id}-cuda SYSTEM PRIVATE "${GPULAB_KIT}/include/gpulab-cuda"
        "${GPULAB_KIT}/include/gpulab-kit")
endfunction()

function(gpulab_detail_exercise)
    set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
    get_filename_component(id "${folder}" NAME)

    set(problem problem)
    file(STRINGS exercise.toml setting REGEX "^[ \t]*problem[ \t]*=")
    if(setting MATCHES "=[ \t]*[\"']([^\"']+)[\"']")
        set(problem "${CMAKE_MATCH_1}")
    endif()

    if(EXISTS "${folder}/host.cpp")
        gpulab_detail_program("${folder}" ${id} "${problem}")
    endif()
    if(EXISTS "${folder}/kernel.cu")
        gpulab_detail_cuda_commands(${id} "${problem}")
    endif()

    # A plain `ctest` shows no test's output, so the verdict goes to a file that is shown at the
    # end.
    set(verdict "${CMAKE_BINARY_DIR}/verdict.txt")
    add_test(NAME ${id} COMMAND sh -c [["$0" check >"$1" 2>&1]] "${GPULAB_KIT}/bin/gpulab"
        "${verdict}"
             WORKING_DIRECTORY "${folder}")
    file(TOUCH "${verdict}")
    file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake"
         "set(CTEST_CUSTOM_POST_TEST [==[cat \"${verdict}\"]==])\n")
endfunction()
