gpulab_library(server)
gpulab_helper(engine engine_main.cpp gpulab_server)
