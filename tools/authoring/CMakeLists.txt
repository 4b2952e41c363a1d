gpulab_library(authoring UNOPTIMIZED)

gpulab_stage_folder(templates share/gpulab/templates)
