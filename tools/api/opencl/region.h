// The rows of bytes that a transfer moves, on one of its two sides.
#pragma once

#include "protocol/engine_requests.h"

namespace gpulab::opencl {

/// The sizes come from the program, so these give UINT64_MAX where they would overflow.
std::uint64_t cappedSum(std::uint64_t a, std::uint64_t b);
std::uint64_t cappedProduct(std::uint64_t a, std::uint64_t b);

struct Region {
    std::uint64_t offset = 0, rowBytes = 0;
    std::uint64_t rows = 1, slices = 1; ///< `rows` in each slice.
    std::uint64_t rowPitch = 0, slicePitch = 0;

    std::uint64_t allRows() const { return rows * slices; }
    std::uint64_t bytes() const { return cappedProduct(rowBytes, cappedProduct(rows, slices)); }
    std::uint64_t rowOffset(std::uint64_t row) const {
        return offset + row % rows * rowPitch + row / rows * slicePitch;
    }

    /// The offset that follows its last byte.
    std::uint64_t end() const;

    bool isContiguous() const { return end() - offset == bytes(); }

    /// The same rows with no gaps between them.
    Region packedAt(std::uint64_t start) const {
        return {start, rowBytes, rows, slices, rowBytes, rowBytes * rows};
    }
};

/// Whether two regions of one buffer share a byte.
bool overlap(const Region& a, const Region& b);

/// As much of a transfer as fits one request.
struct Batch {
    std::vector<protocol::request::Run> runs;
    std::vector<std::uint64_t> otherOffsets; ///< Where each run lies on the other side.
};

/// `other` has the same numbers of bytes, rows and slices as `region`.
std::vector<Batch> batchesOf(const Region& region, const Region& other);

} // namespace gpulab::opencl
