# The libraries that a program calls. They are loaded into it, so none may use LLVM. They only pass
# requests on, so they are not optimised.

# One made of the current folder's files and the further arguments. It shows only what the folder's
# exports.map names.
function(gpulab_driver name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(gpulab_${name} SHARED ${sources} ${ARGN})
    set_target_properties(gpulab_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0
        LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    target_compile_options(gpulab_${name} PRIVATE -O0)
    target_link_libraries(gpulab_${name} PRIVATE ${gpulab_lower_layers})
    target_link_options(gpulab_${name} PRIVATE LINKER:--as-needed LINKER:-Bsymbolic
        LINKER:-z,nodelete "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    install(TARGETS gpulab_${name} DESTINATION lib/gpulab)
endfunction()

gpulab_layer(link   protocol)
gpulab_layer(opencl link)
gpulab_layer(cuda   link)
