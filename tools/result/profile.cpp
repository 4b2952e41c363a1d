#include "result/profile.h"

#include <algorithm>
#include <cmath>

namespace gpulab {
namespace {

double ratio(auto above, std::uint64_t below, double otherwise = 0) {
    return below > 0 ? static_cast<double>(above) / static_cast<double>(below) : otherwise;
}

template <typename Struct>
void addMembers(Struct& sum, const Struct& other, double times,
                std::initializer_list<std::uint64_t Struct::*> members) {
    for (const auto member : members) {
        sum.*member +=
            static_cast<std::uint64_t>(std::llround(times * static_cast<double>(other.*member)));
    }
}

} // namespace

void Traffic::add(const Traffic& other, double times) {
    addMembers(*this, other, times,
               {&Traffic::requests, &Traffic::cost, &Traffic::leastCost, &Traffic::loads,
                &Traffic::bytesLoaded, &Traffic::bytesStored, &Traffic::lanes, &Traffic::gaps});
}

Traffic Traffic::without(const Traffic& part) const {
    Traffic rest = *this;
    rest.add(part, -1);
    return rest;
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

void Counts::add(const Counts& other, double times) {
    for (const auto traffic :
         {&Counts::global, &Counts::local, &Counts::globalStores, &Counts::localStores}) {
        (this->*traffic).add(other.*traffic, times);
    }
    addMembers(*this, other, times,
               {&Counts::floatOperations, &Counts::integerOperations, &Counts::comparisons,
                &Counts::globalAtomics, &Counts::localAtomics, &Counts::globalCollisions,
                &Counts::localCollisions, &Counts::barriers, &Counts::itemBarriers,
                &Counts::activeLanes, &Counts::laneSlots});
}

double Counts::divergence() const {
    const std::uint64_t gaps = global.gaps + local.gaps;
    return ratio(gaps, global.lanes + local.lanes + gaps);
}

double Counts::idleFraction() const {
    return 1 - ratio(activeLanes, laneSlots, 1);
}

void WastefulRequests::add(const WastefulRequests& other) {
    if (worst.isMilderThan(other.worst.cost, other.worst.leastCost)) {
        worst = other.worst;
    }
    strides |= other.strides;
}

void Profile::add(const Profile& other, double times) {
    for (const LineCounts& line : other.lines) {
        LineCounts& sum = entryForLine(lines, line);
        sum.counts.add(line.counts, times);
        sum.loops = line.loops;
        sum.wastefulGlobal.add(line.wastefulGlobal);
        sum.wastefulLocal.add(line.wastefulLocal);
    }
    for (const auto which : {&Profile::worstGlobal, &Profile::worstLocal}) {
        const Request& theirs = other.*which;
        if (Request& worst = this->*which; worst.isMilderThan(theirs.cost, theirs.leastCost)) {
            worst = theirs;
        }
    }
    launches += other.launches;
    span += other.span;
    addMembers(*this, other, times,
               {&Profile::workItems, &Profile::busyWorkItems, &Profile::work,
                &Profile::repeatedWork, &Profile::workInSmallGroups, &Profile::warps});
}

Counts Profile::total() const {
    Counts sum;
    for (const LineCounts& line : lines) {
        sum.add(line.counts);
    }
    return sum;
}

std::map<int, Profile> Profile::parts(int LoopsOfLine::*kind) const {
    std::map<int, Profile> byLoop;
    for (const LineCounts& line : lines) {
        byLoop[line.loops.*kind].lines.push_back(line);
    }
    return byLoop;
}

double Profile::parallelism() const {
    return ratio(whole().work - whole().repeatedWork, whole().span);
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
