find_package(LibArchive REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
if(NOT GPULAB_INSTRUCTOR_COMMANDS) # Only what the students' commands use is here.
    gpulab_library(classroom UNOPTIMIZED USES LibArchive::LibArchive ICU::uc)
    return()
endif()

find_package(pugixml REQUIRED)
# Its CMake target has one name in version 0.7 and another in 0.8.
find_library(GPULAB_YAML_LIBRARY yaml-cpp REQUIRED)
find_path(GPULAB_YAML_DIR yaml-cpp/parser.h REQUIRED)
find_library(GPULAB_CCTZ_LIBRARY cctz REQUIRED)
find_path(GPULAB_CCTZ_DIR cctz/time_zone.h REQUIRED)

# A gradebook can have millions of cells, so what reads it is optimised.
set(roster csv.cpp gradebook.cpp names.cpp person.cpp students.cpp)
gpulab_library(roster SOURCES ${roster} USES ICU::uc)

file(GLOB sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${roster})
gpulab_library(classroom UNOPTIMIZED SOURCES ${sources}
    USES gpulab_roster LibArchive::LibArchive pugixml ICU::i18n "${GPULAB_CCTZ_LIBRARY}"
         "${GPULAB_YAML_LIBRARY}")
target_include_directories(gpulab_classroom SYSTEM PRIVATE "${GPULAB_CCTZ_DIR}" "${GPULAB_YAML_DIR}")

gpulab_stage_folder(bundles share/gpulab/bundles)
