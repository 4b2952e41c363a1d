cmake_minimum_required(VERSION 3.22)
project(compaction CXX)
find_package(gpulab REQUIRED HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../../common/cmake")
gpulab_exercise()
