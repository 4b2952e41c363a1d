# The libraries that a program calls. They are loaded into it, so none may use LLVM.
gpulab_layer(opencl protocol)
