#include "api/opencl/region.h"

namespace gpulab::opencl {

std::uint64_t cappedSum(std::uint64_t a, std::uint64_t b) {
    return b > UINT64_MAX - a ? UINT64_MAX : a + b;
}

std::uint64_t cappedProduct(std::uint64_t a, std::uint64_t b) {
    return a != 0 && b > UINT64_MAX / a ? UINT64_MAX : a * b;
}

std::uint64_t Region::end() const {
    const std::uint64_t lastRow =
        cappedSum(cappedProduct(rows - 1, rowPitch), cappedProduct(slices - 1, slicePitch));
    return cappedSum(cappedSum(offset, lastRow), rowBytes);
}

bool overlap(const Region& a, const Region& b) {
    for (std::uint64_t i = 0, j = 0; i < a.allRows() && j < b.allRows();) {
        if (a.rowOffset(i) + a.rowBytes <= b.rowOffset(j)) {
            ++i;
        } else if (b.rowOffset(j) + b.rowBytes <= a.rowOffset(i)) {
            ++j;
        } else {
            return true;
        }
    }
    return false;
}

std::vector<Batch> batchesOf(const Region& region, const Region& other) {
    using protocol::request::transferLimit;
    constexpr std::size_t runLimit = 1 << 14;
    if (region.allRows() > 1 && region.isContiguous() && other.isContiguous()) {
        return batchesOf({region.offset, region.bytes()}, {other.offset, other.bytes()});
    }
    std::vector<Batch> batches;
    std::uint64_t room = 0;
    for (std::uint64_t row = 0; row < region.allRows(); ++row) {
        for (std::uint64_t done = 0; done < region.rowBytes; done += transferLimit) {
            const std::uint64_t bytes = std::min(region.rowBytes - done, transferLimit);
            if (bytes > room || batches.back().runs.size() == runLimit) {
                batches.emplace_back();
                room = transferLimit;
            }
            batches.back().runs.push_back({region.rowOffset(row) + done, bytes});
            batches.back().otherOffsets.push_back(other.rowOffset(row) + done);
            room -= bytes;
        }
    }
    return batches;
}

} // namespace gpulab::opencl
