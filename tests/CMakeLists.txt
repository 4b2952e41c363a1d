find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp tools/*.cpp end_to_end/*.cpp support/*.cpp)
add_executable(gpulab-tests ${sources})
target_include_directories(gpulab-tests PRIVATE .)
target_compile_options(gpulab-tests PRIVATE -O0)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(gpulab-tests PRIVATE
    GPULAB_SOURCE_ROOT="${PROJECT_SOURCE_DIR}" GPULAB_KIT_ROOT="${PROJECT_BINARY_DIR}")
target_link_libraries(gpulab-tests PRIVATE gpulab_authoring gpulab_launch
    nlohmann_json::nlohmann_json)
if(Catch2_VERSION VERSION_LESS 3)
    target_link_libraries(gpulab-tests PRIVATE Catch2::Catch2)
else()
    target_link_libraries(gpulab-tests PRIVATE Catch2::Catch2WithMain)
endif()
add_dependencies(gpulab-tests gpulab)

if(GPULAB_HAS_RANKS)
    add_executable(packing-on-ranks ranks/packing_on_ranks.cpp)
    target_compile_options(packing-on-ranks PRIVATE -O0)
    target_link_libraries(packing-on-ranks PRIVATE gpulab::packing)
endif()

# Every build compiles it. Only one that tools/sanitize has set up can link it.
add_library(fuzzed-parsers OBJECT fuzz/parsers.cpp)
target_compile_options(fuzzed-parsers PRIVATE -O0)
target_link_libraries(fuzzed-parsers PUBLIC gpulab_classroom)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(gpulab-fuzz)
    target_link_libraries(gpulab-fuzz PRIVATE fuzzed-parsers -fsanitize=fuzzer)
endif()

set(cache "${PROJECT_BINARY_DIR}/test-cache")
catch_discover_tests(gpulab-tests PROPERTIES
    SKIP_REGULAR_EXPRESSION SKIPPED: ENVIRONMENT "POCL_CACHE_DIR=${cache}/pocl")

# Each of these files is a submission that says what must be found in it.
file(GLOB_RECURSE cases RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS cases/*)
foreach(case IN LISTS cases)
    add_test(NAME ${case} COMMAND gpulab-tests "[case]")
    set_tests_properties(${case} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED: ENVIRONMENT
        GPULAB_CASE=${case})
endforeach()

add_executable(old-course-program fixtures/old_course_program.cpp)
target_link_libraries(old-course-program PRIVATE gpulab::util)
set_target_properties(old-course-program PROPERTIES CXX_STANDARD 11)
add_test(NAME "util: an older course's program runs" COMMAND old-course-program -s 5)
set_tests_properties("util: an older course's program runs" PROPERTIES
    PASS_REGULAR_EXPRESSION "took [0-9]+ us\n0 1 4 9 16 25 \n" ENVIRONMENT
    "POCL_CACHE_DIR=${cache}/pocl")

if(NOT GPULAB_SANITIZE) # It replaces malloc, as ASan does.
    add_executable(allocation-after-fork fixtures/allocation_after_fork.cpp)
    target_link_libraries(allocation-after-fork PRIVATE gpulab::jit)
    add_test(NAME "process: nothing is allocated after a fork" COMMAND allocation-after-fork)
endif()

# The shipped course. Nothing here is timed; `gpulab verify` runs all the rest. These take longest,
# so their cost makes them start first.
function(add_verify_test name)
    add_test(NAME "course: ${name}" COMMAND gpulab verify --untimed --jobs 1 --course
        "${PROJECT_SOURCE_DIR}" ${ARGN})
    set_tests_properties("course: ${name}" PROPERTIES SKIP_RETURN_CODE 3 COST 100 ENVIRONMENT
        "GPULAB_CACHE=${cache}")
endfunction()
add_verify_test("every starter and solution" --only files --only starter --only solution)
foreach(id vector-add matmul-tiled)
    add_verify_test("the mistakes of ${id}" ${id} --only mistakes --only alternatives)
endforeach()
