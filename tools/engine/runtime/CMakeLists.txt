gpulab_library(runtime USES "${GPULAB_BOOST_CONTEXT_LIBRARY}")
target_include_directories(gpulab_runtime SYSTEM PRIVATE "${GPULAB_BOOST_DIR}")
