// An exercise's own pictures.
#pragma once

#include "report/gnuplot.h"
#include "result/figure.h"

namespace gpulab {

/// @throws MachineError if gnuplot is missing or fails.
std::string figurePicture(const Figure& figure, PictureFormat format);

} // namespace gpulab
