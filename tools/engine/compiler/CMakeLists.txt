gpulab_library(compiler UNOPTIMIZED)
target_link_libraries(gpulab_compiler PRIVATE gpulab_llvm)
set_target_properties(gpulab_compiler PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

include(builtins/builtins.cmake)
