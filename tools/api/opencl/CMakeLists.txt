# The engine's OpenCL driver. It takes one file of common/launch, whose library would bring in the
# loader that loads this one. It only passes requests on, so it is not optimised.
set(common "${PROJECT_SOURCE_DIR}/common")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpulab_opencl SHARED ${sources} "${common}/launch/src/launch_rules.cpp")
set_target_properties(gpulab_opencl PROPERTIES UNITY_BUILD_BATCH_SIZE 0
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_include_directories(gpulab_opencl PRIVATE "${PROJECT_SOURCE_DIR}/tools"
    "${common}/launch/include" "${common}/util/include")
target_include_directories(gpulab_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(gpulab_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(gpulab_opencl PRIVATE -O0)
target_link_libraries(gpulab_opencl PRIVATE ${gpulab_lower_layers})
target_link_options(gpulab_opencl PRIVATE LINKER:--as-needed LINKER:-Bsymbolic LINKER:-z,nodelete
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS gpulab_opencl DESTINATION lib/gpulab)
