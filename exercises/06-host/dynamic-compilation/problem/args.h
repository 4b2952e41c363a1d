#pragma once

#include "field_information.h"

#include <gpulab/exercise.h>

/// Sets `output` to a point cloud with the nodes of `input` and returns true, or tells `reporter`
/// why not and returns false.
bool toPointCloud(const FieldHandle& input, FieldHandle& output,
                  gpulab::ProgressReporter& reporter);

/// The kit makes the fields from these arrays. Your code does not see them.
struct Args : gpulab::Arguments {
    gpulab::HostArray<const float> points = named("points");
    gpulab::HostArray<const float> data = named("data");
    gpulab::HostArray<float> positions = named("positions");
    gpulab::HostArray<float> values = named("values");
    int kind = named("kind");
    int salt = named("salt");
};

#include "checks.h"
