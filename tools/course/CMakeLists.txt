# Ubuntu 22.04, which Gradescope runs, has no toml++ and no CMake files for toml11.
find_path(GPULAB_TOML_DIR toml.hpp REQUIRED)

gpulab_library(course USES nlohmann_json::nlohmann_json)
target_compile_options(gpulab_course PRIVATE -O1) # Every command begins by reading the course.
target_include_directories(gpulab_course SYSTEM PRIVATE "${GPULAB_TOML_DIR}")
