# `cpack` in the build folder writes two Debian packages: gpulab, and gpulab-solutions for
# instructors' own machines.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpulab project" CACHE STRING "The packages' maintainer")
set(CPACK_COMPONENTS_ALL kit solutions)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_KIT_PACKAGE_NAME gpulab)
set(CPACK_DEBIAN_KIT_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_KIT_DESCRIPTION "The gpulab program, its libraries and its course.")

# Every check compiles and links, so the kit needs development packages when it runs.
set(needs g++ binutils cmake make ocl-icd-opencl-dev opencl-clhpp-headers libfmt-dev libicu-dev
    libxxhash-dev nettle-dev "pocl-opencl-icd | opencl-icd" "gnuplot-nox | gnuplot" fonts-dejavu-core bubblewrap
    tzdata)
# The packages of libclc exclude one another, and the engine can read an older one.
set(libclc libclc-${GPULAB_LLVM_VERSION})
foreach(version RANGE 15 ${GPULAB_LLVM_VERSION})
    list(APPEND libclc libclc-${version})
endforeach()
list(REMOVE_DUPLICATES libclc)
list(JOIN libclc " | " libclc)
list(APPEND needs clang-${GPULAB_LLVM_VERSION} "${libclc}")
if(GPULAB_HAS_RANKS)
    list(APPEND needs libopenmpi-dev openmpi-bin libtrilinos-kokkos-dev)
endif()
list(JOIN needs ", " CPACK_DEBIAN_KIT_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_KIT_PACKAGE_SUGGESTS "doxygen, doxygen-awesome-css, cmark-gfm, libjs-katex")

set(CPACK_DEBIAN_SOLUTIONS_PACKAGE_NAME gpulab-solutions)
set(CPACK_DEBIAN_SOLUTIONS_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_SOLUTIONS_PACKAGE_DEPENDS "gpulab (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_SOLUTIONS_DESCRIPTION "The course's solutions, which every user can then read.")

include(CPack)
