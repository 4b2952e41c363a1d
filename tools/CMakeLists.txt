include(cmake/targets.cmake)

find_package(nlohmann_json REQUIRED)
find_library(GPULAB_NETTLE_LIBRARY nettle REQUIRED)

# A handout lacks the source of these commands. authoring/student_kit.cpp says which files go.
set(GPULAB_INSTRUCTOR_COMMANDS OFF)
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/cli/grade.cpp")
    set(GPULAB_INSTRUCTOR_COMMANDS ON)
endif()

# The layers, from the bottom up: each folder, and then what it may use.
gpulab_layer(result    base)
gpulab_layer(gpu       result)
gpulab_layer(course    gpu)
gpulab_layer(problem   base)
gpulab_layer(sandbox   base)
gpulab_layer(protocol  problem result)
gpulab_layer(compare   protocol)
add_subdirectory(engine) # Its folders are layers too.
add_subdirectory(api)
gpulab_layer(worker    protocol)
gpulab_layer(ranks     protocol)
gpulab_layer(roofline  gpu protocol)
gpulab_layer(report    course roofline)
gpulab_layer(debug     compare ranks report worker)
gpulab_layer(backends  compare course jit ranks roofline sandbox)
gpulab_layer(judge     backends)
gpulab_layer(page      judge report)
gpulab_layer(classroom page)
gpulab_layer(authoring classroom)
gpulab_layer(cli       authoring)
if(GPULAB_BUILD_BENCH)
    gpulab_layer(bench judge)
endif()

include(cmake/student_programs.cmake)

# An install has the source and the course among its data. A build tree has the way to them.
file(WRITE "${PROJECT_BINARY_DIR}/share/gpulab/checkout" "${PROJECT_SOURCE_DIR}")
