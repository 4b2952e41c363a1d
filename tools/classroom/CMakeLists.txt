gpulab_library(classroom UNOPTIMIZED
    SOURCES archive_reader.cpp archive_writer.cpp bundle.cpp class_report.cpp csv.cpp download.cpp
            feedback.cpp file_tree.cpp gradebook.cpp grader.cpp gradescope_metadata.cpp junit.cpp
            layouts.cpp names.cpp page.cpp platforms.cpp records.cpp roster.cpp slurm.cpp store.cpp
            student_files.cpp
    USES gpulab_judge gpulab_report LibArchive::LibArchive pugixml)
target_include_directories(gpulab_classroom SYSTEM PRIVATE "${GPULAB_MUSTACHE_DIR}")

gpulab_stage_folder(pages share/gpulab/pages)
gpulab_stage_folder(bundles share/gpulab/bundles)
