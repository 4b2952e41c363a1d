gpulab_library(authoring UNOPTIMIZED
    SOURCES doxygen.cpp handout.cpp kept_folder.cpp lab_plots.cpp links.cpp markdown.cpp
            new_exercise.cpp search_index.cpp site.cpp
    USES gpulab_classroom)

gpulab_stage_folder(templates share/gpulab/templates)
