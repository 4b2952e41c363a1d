# The Oclgrind plugin. Without Oclgrind the rest of the kit still builds.

find_program(GPULAB_OCLGRIND oclgrind)
find_path(GPULAB_OCLGRIND_DIR oclgrind/Plugin.h)
find_library(GPULAB_OCLGRIND_LIBRARY oclgrind)

# A user's own Oclgrind is run from where it was found, and the system's from the PATH.
set(GPULAB_OCLGRIND_COMMAND oclgrind)
if(GPULAB_OCLGRIND AND NOT GPULAB_OCLGRIND MATCHES "^(/usr)?/bin/")
    set(GPULAB_OCLGRIND_COMMAND "${GPULAB_OCLGRIND}")
endif()

if(GPULAB_OCLGRIND_DIR AND GPULAB_OCLGRIND_LIBRARY)
    # The plugin reads Oclgrind's LLVM objects, so it needs the headers of that very version.
    execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${GPULAB_OCLGRIND_LIBRARY}" OUTPUT_VARIABLE
        needs)
    set(names llvm-config)
    if(needs MATCHES "libLLVM(-|\\.so\\.)([0-9]+)")
        set(llvm_version ${CMAKE_MATCH_2})
        list(PREPEND names llvm-config-${llvm_version})
    endif()
    find_program(GPULAB_LLVM_CONFIG NAMES ${names})
endif()
if(GPULAB_LLVM_CONFIG)
    foreach(question version includedir libfiles)
        execute_process(COMMAND "${GPULAB_LLVM_CONFIG}" --${question}
                        OUTPUT_VARIABLE llvm_${question}_answer OUTPUT_STRIP_TRAILING_WHITESPACE)
    endforeach()
endif()
if(NOT EXISTS "${llvm_includedir_answer}/llvm/IR/Module.h" OR NOT llvm_version_answer MATCHES
    "^${llvm_version}")
    unset(GPULAB_LLVM_CONFIG CACHE)
    message(STATUS "Oclgrind or the headers of its LLVM ${llvm_version} were not found: "
                   "the safety and technique stages will not run")
    return()
endif()

add_library(gpulab_simulator MODULE
    barriers.cpp bounds.cpp classify.cpp code.cpp complaints.cpp counters.cpp launch.cpp plugin.cpp
    races.cpp regions.cpp unset_flow.cpp unset_values.cpp)
target_include_directories(gpulab_simulator SYSTEM PRIVATE "${GPULAB_OCLGRIND_DIR}"
    "${llvm_includedir_answer}")
target_compile_options(gpulab_simulator PRIVATE -fno-rtti -fvisibility-inlines-hidden
    -fno-semantic-interposition)
target_compile_definitions(gpulab_simulator PRIVATE NDEBUG)
separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libfiles_answer}")
target_link_libraries(gpulab_simulator PRIVATE gpulab_gpu "${GPULAB_OCLGRIND_LIBRARY}"
    ${llvm_libraries})
target_link_options(gpulab_simulator PRIVATE LINKER:-Bsymbolic-functions)
install(TARGETS gpulab_simulator DESTINATION lib/gpulab)
