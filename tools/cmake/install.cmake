# What an install holds beyond the programs and the staged files: the libraries, the CMake package,
# the kit's source and the course.

set(public gpulab_base gpulab_util gpulab_jit gpulab_launch)
install(TARGETS ${public} EXPORT gpulab DESTINATION lib/gpulab)
install(EXPORT gpulab NAMESPACE gpulab:: FILE gpulabTargets.cmake DESTINATION lib/cmake/gpulab)
export(EXPORT gpulab NAMESPACE gpulab:: FILE lib/cmake/gpulab/gpulabTargets.cmake)

# Those that an exercise's programs link.
get_directory_property(private DIRECTORY tools DEFINITION GPULAB_LINKED_TARGETS)
list(REMOVE_ITEM private ${public})
install(TARGETS ${private} DESTINATION lib/gpulab)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(lib/cmake/gpulab/gpulabConfigVersion.cmake
    COMPATIBILITY AnyNewerVersion)
gpulab_stage(tools/cmake/installed.cmake lib/cmake/gpulab/gpulabConfig.cmake)
foreach(name dependencies exercise packing ranks)
    gpulab_stage(common/cmake/${name}.cmake lib/cmake/gpulab/${name}.cmake)
endforeach()
install(FILES "${PROJECT_BINARY_DIR}/lib/cmake/gpulab/gpulabConfigVersion.cmake"
    "${PROJECT_BINARY_DIR}/lib/cmake/gpulab/kit.cmake" DESTINATION lib/cmake/gpulab)
install(FILES LICENSE DESTINATION share/doc/gpulab RENAME copyright)

# Handouts and bundles carry the source, and the site is made from it.
set(clutter REGEX "/(build[^/.]*|\\.gpulab|\\.cache|[^/]*~|[^/]*\\.(zip|swp|orig))$" EXCLUDE)
foreach(part CMakeLists.txt LICENSE .gitattributes .gitignore .devcontainer common docs tools)
    if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${part}")
        install(DIRECTORY ${part} DESTINATION share/gpulab/source ${clutter} PATTERN bench EXCLUDE)
    else()
        install(FILES ${part} DESTINATION share/gpulab/source OPTIONAL)
    endif()
endforeach()
install(DIRECTORY exercises DESTINATION share/gpulab/course OPTIONAL ${clutter})
install(DIRECTORY solutions DESTINATION share/gpulab/course OPTIONAL
    COMPONENT solutions EXCLUDE_FROM_ALL ${clutter})
