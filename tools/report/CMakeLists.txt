find_path(GPULAB_GNUPLOT_IOSTREAM_DIR gnuplot-iostream.h REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS iostreams filesystem)

# Apart from the other reports, so that an exercise's own program needs no Boost.
gpulab_library(text UNOPTIMIZED SOURCES prediction_view.cpp text.cpp)
gpulab_library(report UNOPTIMIZED
    SOURCES chart_picture.cpp chart_table.cpp course_view.cpp figure_picture.cpp gcc_format.cpp
            gnuplot.cpp json.cpp labels.cpp picture_mark.cpp prediction_json.cpp profile_view.cpp
            program_view.cpp request_view.cpp result_json.cpp
    USES gpulab_text Boost::iostreams Boost::filesystem)
target_include_directories(gpulab_report SYSTEM PRIVATE "${GPULAB_GNUPLOT_IOSTREAM_DIR}")
