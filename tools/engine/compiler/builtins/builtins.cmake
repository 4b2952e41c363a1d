# The built-in functions that libclc lacks or gets wrong, compiled to one file of bitcode.

set(builtins "${PROJECT_BINARY_DIR}/share/gpulab/engine/builtins.bc")
gpulab_stage("${CMAKE_CURRENT_LIST_DIR}/prelude.h" share/gpulab/engine/prelude.h)
file(GLOB builtin_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.cl"
    "${CMAKE_CURRENT_LIST_DIR}/*.h")

# Clang's short way to declare built-ins hides all overloads of a name once one is defined, so the
# full header is read instead.
add_custom_command(OUTPUT "${builtins}"
    COMMAND "${GPULAB_CLANG}" -x cl -cl-std=CL1.2 -target nvptx64-- -cl-no-stdinc
            -include opencl-c.h -O2 -fno-unroll-loops -fno-slp-vectorize -emit-llvm
            -c "${CMAKE_CURRENT_LIST_DIR}/builtins.cl" -o "${builtins}"
    DEPENDS ${builtin_sources} "${GPULAB_CLANG}"
    COMMENT "Compiling the engine's built-in functions" VERBATIM)
add_custom_target(gpulab_builtins DEPENDS "${builtins}")
add_dependencies(gpulab_compiler gpulab_builtins)
install(FILES "${builtins}" DESTINATION share/gpulab/engine)
