find_library(GPULAB_SECCOMP_LIBRARY seccomp REQUIRED)

gpulab_library(sandbox UNOPTIMIZED)
gpulab_helper(confine confine_main.cpp "${GPULAB_SECCOMP_LIBRARY}")
