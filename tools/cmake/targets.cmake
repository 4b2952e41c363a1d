# The kinds of thing that the kit is made of. Each has one place in the build tree, and the same in
# an install tree.

# Adds a folder of tools/, which may use the further arguments and whatever those may use. They are
# other such folders, or libraries of common/. The build fails if a file includes anything else.
function(gpulab_layer folder)
    set(allowed ${folder})
    foreach(used IN LISTS ARGN)
        list(APPEND allowed ${used} ${gpulab_allowed_in_${used}})
    endforeach()
    list(REMOVE_DUPLICATES allowed)
    set(gpulab_allowed_in_${folder} ${allowed} PARENT_SCOPE)

    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.h ${folder}/*.cpp)
    add_custom_command(OUTPUT ${folder}.checked
        COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder}"
                "-DTOOLS=${PROJECT_SOURCE_DIR}/tools" "-DALLOWED=${allowed}" -P "${script}"
        COMMAND "${CMAKE_COMMAND}" -E touch ${folder}.checked
        DEPENDS ${files} "${script}" COMMENT "Checking what ${folder}/ includes" VERBATIM)
    add_custom_target(gpulab_${folder}_layer DEPENDS ${folder}.checked)
    add_dependencies(gpulab_layers gpulab_${folder}_layer)

    list(TRANSFORM ARGN PREPEND gpulab_ OUTPUT_VARIABLE gpulab_lower_layers)
    add_subdirectory(${folder})
endfunction()
add_custom_target(gpulab_layers ALL)

# A library of the current folder, linked with the folder's lower layers and with USES. Its SOURCES
# are by default the folder's .cpp files. An UNOPTIMIZED one would compile for longer than it runs.
function(gpulab_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg UNOPTIMIZED "" "SOURCES;USES")
    if(NOT arg_SOURCES)
        file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
        list(FILTER arg_SOURCES EXCLUDE REGEX "_main\\.cpp$")
    endif()
    add_library(gpulab_${name} STATIC ${arg_SOURCES})
    target_include_directories(gpulab_${name} PUBLIC "${PROJECT_SOURCE_DIR}/tools")
    target_include_directories(gpulab_${name} SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/tools/generated")
    target_link_libraries(gpulab_${name} PUBLIC ${gpulab_lower_layers} ${arg_USES})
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
