# Only the meter opens OpenCL. The judge links the rest, and must start where OpenCL is missing.
gpulab_library(roofline UNOPTIMIZED SOURCES roof.cpp roof_file.cpp USES nlohmann_json::nlohmann_json)
gpulab_library(meter SOURCES measure.cpp USES gpulab_roofline gpulab_launch)
gpulab_helper(probe probe_main.cpp gpulab_meter)

gpulab_stage_folder(kernels share/gpulab/kernels)
