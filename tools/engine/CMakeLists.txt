# Clang, LLVM and libclc, which the engine stands on. LLVM's own CMake package wants every tool and
# library of its distribution to be installed, so llvm-config is asked instead.

set(names)
foreach(version RANGE 15 30)
    list(APPEND names llvm-config-${version})
endforeach()

# A candidate must have headers, and a Clang of the same version beside it.
function(gpulab_suits_the_engine result config)
    execute_process(COMMAND "${config}" --version --bindir --includedir OUTPUT_VARIABLE answers)
    string(REPLACE "\n" ";" answers "${answers};;")
    list(GET answers 0 version)
    list(GET answers 1 programs)
    list(GET answers 2 headers)
    if(NOT version VERSION_GREATER_EQUAL 15 OR NOT EXISTS "${programs}/clang"
        OR NOT EXISTS "${headers}/llvm/IR/Module.h")
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()

foreach(name IN LISTS names ITEMS llvm-config)
    find_program(candidate ${name} NO_CACHE)
    set(suits TRUE)
    if(candidate AND NOT GPULAB_ENGINE_LLVM_CONFIG)
        gpulab_suits_the_engine(suits "${candidate}")
        if(suits)
            set(GPULAB_ENGINE_LLVM_CONFIG "${candidate}" CACHE FILEPATH "The engine's llvm-config")
        endif()
    endif()
    unset(candidate)
endforeach()
if(NOT GPULAB_ENGINE_LLVM_CONFIG)
    message(FATAL_ERROR "The engine needs Clang and LLVM 15 or later. Install clang-N, llvm-N-dev "
        "and libclc-N for one version N, as tools/quickstart does.")
endif()
foreach(question version bindir includedir libdir libfiles)
    execute_process(COMMAND "${GPULAB_ENGINE_LLVM_CONFIG}" --link-shared --${question}
        OUTPUT_VARIABLE llvm_${question} OUTPUT_STRIP_TRAILING_WHITESPACE
        COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
set(GPULAB_LLVM_VERSION ${llvm_major} CACHE INTERNAL "")
set(GPULAB_CLANG "${llvm_bindir}/clang" CACHE INTERNAL "")
find_file(GPULAB_LIBCLC nvptx64--.bc HINTS "${llvm_libdir}" "${llvm_libdir}/../share"
    PATHS /usr/lib /usr/lib64 /usr/share PATH_SUFFIXES clc lib/clc share/clc REQUIRED)

add_library(gpulab_llvm INTERFACE)
target_include_directories(gpulab_llvm SYSTEM INTERFACE "${llvm_includedir}")
target_link_libraries(gpulab_llvm INTERFACE "${llvm_libfiles}")

gpulab_layer(compiler result)
gpulab_layer(runtime  compiler)
gpulab_layer(checks   runtime gpu)
gpulab_layer(server   checks protocol)
