find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp tools/*.cpp engine/*.cpp end_to_end/*.cpp
    support/*.cpp)
add_executable(gpulab-tests ${sources})
target_include_directories(gpulab-tests PRIVATE .)
target_compile_options(gpulab-tests PRIVATE -O0)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(roots GPULAB_SOURCE_ROOT="${PROJECT_SOURCE_DIR}" GPULAB_KIT_ROOT="${PROJECT_BINARY_DIR}")
target_compile_definitions(gpulab-tests PRIVATE ${roots})
target_link_libraries(gpulab-tests PRIVATE gpulab_authoring gpulab_launch gpulab_server
    Catch2::Catch2 nlohmann_json::nlohmann_json)
add_dependencies(gpulab-tests gpulab)

if(GPULAB_HAS_RANKS)
    add_executable(packing-on-ranks ranks/packing_on_ranks.cpp)
    target_compile_options(packing-on-ranks PRIVATE -O0)
    target_link_libraries(packing-on-ranks PRIVATE gpulab::packing)
endif()

# Every build compiles a fuzzer. Only one that tools/sanitize has set up can link it.
function(add_fuzzer name source library)
    add_library(fuzzed-${name} OBJECT fuzz/${source})
    target_compile_options(fuzzed-${name} PRIVATE -O0)
    target_compile_definitions(fuzzed-${name} PRIVATE ${roots})
    target_link_libraries(fuzzed-${name} PUBLIC ${library})
    if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
        add_executable(fuzz-${name})
        target_link_libraries(fuzz-${name} PRIVATE fuzzed-${name} -fsanitize=fuzzer)
    endif()
endfunction()
add_fuzzer(parsers parsers.cpp gpulab_classroom)
add_fuzzer(engine engine_requests.cpp gpulab_server)

# support/main.cpp gives 77 before a test runs, and in no other way. SKIP_IS_FAILURE keeps Catch2 3.7
# from putting its own status in the place of that. The cost makes the slow tests start first.
set(properties SKIP_RETURN_CODE 77
    ENVIRONMENT "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/pocl")
catch_discover_tests(gpulab-tests SKIP_IS_FAILURE TEST_SPEC "[slow]"
    PROPERTIES ${properties} COST 100)
catch_discover_tests(gpulab-tests SKIP_IS_FAILURE TEST_SPEC "~[slow]~[.]" PROPERTIES ${properties})

# Each of these files is a submission that says what must be found in it.
file(GLOB_RECURSE cases RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS cases/*)
foreach(case IN LISTS cases)
    add_test(NAME ${case} COMMAND gpulab-tests "[case-file]")
    set_tests_properties(${case} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT GPULAB_CASE=${case})
endforeach()

if(NOT GPULAB_SANITIZE) # It replaces malloc, as ASan does.
    add_executable(allocation-after-fork fixtures/allocation_after_fork.cpp)
    target_link_libraries(allocation-after-fork PRIVATE gpulab::base)
    add_test(NAME "process: nothing is allocated after a fork" COMMAND allocation-after-fork)
endif()
