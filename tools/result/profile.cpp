#include "result/profile.h"

#include <algorithm>

namespace gpulab {
namespace {

double ratio(auto above, std::uint64_t below, double otherwise = 0) {
    return below > 0 ? static_cast<double>(above) / static_cast<double>(below) : otherwise;
}

} // namespace

Traffic& Traffic::operator+=(const Traffic& other) {
    requests += other.requests;
    cost += other.cost;
    leastCost += other.leastCost;
    loads += other.loads;
    bytesLoaded += other.bytesLoaded;
    bytesStored += other.bytesStored;
    return *this;
}

double Traffic::costPerRequest() const {
    return ratio(cost, requests);
}

double Traffic::leastPerRequest() const {
    return ratio(leastCost, requests);
}

double Traffic::excess() const {
    return ratio(cost, leastCost, 1);
}

Counts& Counts::operator+=(const Counts& other) {
    global += other.global;
    local += other.local;
    floatOperations += other.floatOperations;
    integerOperations += other.integerOperations;
    globalAtomics += other.globalAtomics;
    localAtomics += other.localAtomics;
    globalCollisions += other.globalCollisions;
    localCollisions += other.localCollisions;
    barriers += other.barriers;
    activeLanes += other.activeLanes;
    laneSlots += other.laneSlots;
    return *this;
}

double Counts::idleFraction() const {
    return 1 - ratio(activeLanes, laneSlots, 1);
}

Counts Profile::total() const {
    Counts sum;
    for (const LineCounts& line : lines) {
        sum += line.counts;
    }
    return sum;
}

double Profile::parallelism() const {
    return ratio(work, span);
}

double Profile::intensity() const {
    const Counts sum = total();
    return ratio(sum.floatOperations, sum.global.bytesLoaded + sum.global.bytesStored);
}

double Profile::reuse() const {
    return ratio(4 * operations, total().global.bytesLoaded);
}

double Profile::registerReuse() const {
    const Counts sum = total();
    return ratio(4 * operations, sum.global.bytesLoaded + sum.local.bytesLoaded);
}

double Profile::workPerOperation() const {
    return static_cast<double>(work) / std::max(operations, 1.0);
}

double Profile::storedShare() const {
    return static_cast<double>(total().global.bytesStored) / std::max(bytes, 1.0);
}

double HostCounts::overlap() const {
    return std::min(ratio(freeUploadBytes, uploadedBytes),
                    ratio(freeDownloadBytes, downloadedBytes));
}

double Profile::loadWidth() const {
    const Counts sum = total();
    return ratio(sum.global.bytesLoaded, sum.global.loads);
}

} // namespace gpulab
