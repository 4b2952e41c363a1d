find_path(GPULAB_MUSTACHE_DIR kainjow/mustache.hpp REQUIRED)

gpulab_library(page UNOPTIMIZED)
target_include_directories(gpulab_page SYSTEM PRIVATE "${GPULAB_MUSTACHE_DIR}")

gpulab_stage_folder(assets share/gpulab/pages)
