add_library(gpulab_protocol INTERFACE)
target_link_libraries(gpulab_protocol INTERFACE ${gpulab_lower_layers})
