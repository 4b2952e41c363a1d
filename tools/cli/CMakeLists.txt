find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpulab ${sources})
target_link_libraries(gpulab PRIVATE ${gpulab_lower_layers} CLI11::CLI11)
target_compile_options(gpulab PRIVATE -O0)
target_compile_definitions(gpulab PRIVATE
    GPULAB_INSTRUCTOR_COMMANDS=$<BOOL:${GPULAB_INSTRUCTOR_COMMANDS}>)
# Compiled apart, so that a change to a command does not compile CLI11 again.
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(gpulab PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(gpulab gpulab_layers gpulab-confine gpulab-coordinator gpulab-probe)
foreach(part gpulab-engine gpulab_opencl gpulab_cuda)
    if(TARGET ${part})
        add_dependencies(gpulab ${part})
    endif()
endforeach()
install(TARGETS gpulab DESTINATION bin)

gpulab_stage(completion/bash share/bash-completion/completions/gpulab)
gpulab_stage(completion/zsh share/zsh/vendor-completions/_gpulab)
gpulab_stage(completion/fish share/fish/vendor_completions.d/gpulab.fish)

set(manual "${PROJECT_BINARY_DIR}/share/man/man1")
file(MAKE_DIRECTORY "${manual}")
add_custom_command(TARGET gpulab POST_BUILD COMMAND gpulab __manual > gpulab.1
    WORKING_DIRECTORY "${manual}" VERBATIM)
install(FILES "${manual}/gpulab.1" DESTINATION share/man/man1)

if(PROJECT_IS_TOP_LEVEL AND GPULAB_INSTRUCTOR_COMMANDS)
    add_custom_target(docs COMMAND gpulab docs --course "${PROJECT_SOURCE_DIR}" --full-reference
        --out "${PROJECT_BINARY_DIR}/site" USES_TERMINAL VERBATIM)
endif()
