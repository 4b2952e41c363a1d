# The engine's OpenCL driver. It takes one file of common/launch, whose library would bring in the
# loader that loads this one.
set(common "${PROJECT_SOURCE_DIR}/common")
gpulab_driver(opencl "${common}/launch/src/launch_rules.cpp")
target_include_directories(gpulab_opencl PRIVATE "${common}/launch/include" "${common}/util/include")
target_include_directories(gpulab_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(gpulab_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
