gpulab_library(classroom
    SOURCES archive_reader.cpp archive_writer.cpp bundle.cpp class_report.cpp csv.cpp download.cpp
            feedback.cpp gradebook.cpp grader.cpp gradescope_metadata.cpp junit.cpp layouts.cpp
            names.cpp page.cpp platforms.cpp records.cpp roster.cpp slurm.cpp store.cpp
            student_files.cpp
    USES gpulab_judge gpulab_report LibArchive::LibArchive pugixml)
target_include_directories(gpulab_classroom SYSTEM PRIVATE "${GPULAB_MUSTACHE_DIR}")

# These compile slowly and run for a moment.
set_source_files_properties(class_report.cpp feedback.cpp layouts.cpp page.cpp platforms.cpp
    store.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB_RECURSE files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS pages/* bundles/*)
foreach(file IN LISTS files)
    gpulab_stage(${file} share/gpulab/${file})
endforeach()
