/// @file
/// Kokkos views of any layout as MPI messages.
///
/// Elements travel in one order, the first index fastest. So a view may be sent to any other of the
/// same extents and element type, whatever the layouts and the packers at the two ends. The host
/// never touches a view's memory; where that lies on a GPU, MPI must be able to.
#pragma once

#include <gpulab/packing/messages.h>
#include <gpulab/packing/packers.h>
