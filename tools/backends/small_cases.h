// Chooses the engine's cases from the student's own launch shape.
#pragma once

#include "problem/instance.h"
#include "protocol/protocol.h"

namespace gpulab {

/// The launches that the student's host code makes for some sizes.
using LaunchProbe = std::function<std::vector<protocol::KernelUse>(const Sizes&)>;

struct SmallCases {
    /// For each size, how much of it one group covers; 0 if the launch does not depend on it, as
    /// with the inner dimension of a matrix product.
    Sizes tile;
    std::vector<Sizes> ragged; ///< Several groups, of which the last is partial.
    Sizes deep;  ///< One partial group, with several tiles of the inner sizes. May be empty.
    Sizes whole; ///< Whole groups only. This one is counted.
};

SmallCases chooseSmallCases(const Problem& problem, const LaunchProbe& probe);

/// `sizes` with its inner sizes doubled.
Sizes deeper(const SmallCases& cases, Sizes sizes);

} // namespace gpulab
