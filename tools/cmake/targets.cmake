# The kinds of thing that the kit is made of. Each has one place in the build tree, and the same in
# an install tree.

# An UNOPTIMIZED library would compile for longer than it ever runs.
function(gpulab_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg UNOPTIMIZED "" "SOURCES;USES")
    add_library(gpulab_${name} STATIC ${arg_SOURCES})
    target_include_directories(gpulab_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(gpulab_${name} PUBLIC ${arg_USES})
    if(arg_UNOPTIMIZED)
        target_compile_options(gpulab_${name} PRIVATE -O0)
    endif()
endfunction()

# A program that only the kit starts. The further arguments are its libraries.
function(gpulab_helper name source)
    add_executable(gpulab-${name} ${source})
    target_link_libraries(gpulab-${name} PRIVATE ${ARGN})
    set_target_properties(gpulab-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
        "${PROJECT_BINARY_DIR}/libexec/gpulab")
    install(TARGETS gpulab-${name} DESTINATION libexec/gpulab)
endfunction()

# Puts a file of the source tree at `target`.
function(gpulab_stage file target)
    configure_file("${file}" "${PROJECT_BINARY_DIR}/${target}" COPYONLY)
    get_filename_component(folder "${target}" DIRECTORY)
    install(FILES "${PROJECT_BINARY_DIR}/${target}" DESTINATION "${folder}")
endfunction()

function(gpulab_stage_folder folder target)
    get_filename_component(folder "${folder}" ABSOLUTE)
    file(GLOB_RECURSE files RELATIVE "${folder}" CONFIGURE_DEPENDS "${folder}/*")
    foreach(file IN LISTS files)
        gpulab_stage("${folder}/${file}" "${target}/${file}")
    endforeach()
endfunction()
