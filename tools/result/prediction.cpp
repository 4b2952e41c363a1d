#include "result/prediction.h"

#include "result/vocabulary.h"

namespace gpulab {
namespace {

struct ResourceWords {
    std::string_view name, title;
};

constexpr std::array<ResourceWords, resourceCount> resourceWords{{
    {"issue", "instruction issue"},
    {"fp32", "FP32 arithmetic"},
    {"fp64", "FP64 arithmetic"},
    {"integer", "integer arithmetic"},
    {"special", "special functions"},
    {"local-memory", "local memory"},
    {"l1", "L1 cache"},
    {"l2", "L2 cache"},
    {"dram", "DRAM bandwidth"},
    {"atomics", "global atomics"},
    {"latency", "latency"},
    {"launch", "launch cost"},
    {"transfers", "transfers"},
}};

} // namespace

Resource ResourceTimes::limiter() const {
    ResourceTimes joined = *this;
    const bool localLeads = joined[Resource::LocalMemory] > joined[Resource::L1];
    joined[localLeads ? Resource::LocalMemory : Resource::L1] =
        joined[Resource::LocalMemory] + joined[Resource::L1];
    return static_cast<Resource>(std::ranges::max_element(joined.seconds) - joined.seconds.begin());
}

void Usage::add(const Usage& other, double times) {
    for (double Usage::*member :
         {&Usage::instructions, &Usage::fp32, &Usage::fp64, &Usage::integer, &Usage::special,
          &Usage::localCycles, &Usage::l1Cycles, &Usage::requestedSectors, &Usage::loadedSectors,
          &Usage::storedSectors, &Usage::partialSectors, &Usage::atomicSectors,
          &Usage::waitCycles}) {
        this->*member += times * other.*member;
    }
}

const LineTime* Prediction::lineAt(const std::string& file, int line) const {
    const auto found = std::ranges::find_if(
        lines, [&](const LineTime& each) { return each.line == line && each.file == file; });
    return found != lines.end() ? &*found : nullptr;
}

void Prediction::append(const Prediction& later) {
    gpu = later.gpu;
    seconds += later.seconds;
    for (std::size_t i = 0; i < resourceCount; ++i) {
        alone.seconds[i] += later.alone.seconds[i];
    }
    trafficBytes += later.trafficBytes;
    dramBytes += later.dramBytes;
    guessed |= later.guessed;
    for (KernelTime kernel : later.kernels) {
        const auto known = std::ranges::find(kernels, kernel.name, &KernelTime::name);
        if (known == kernels.end()) {
            kernels.push_back(std::move(kernel));
            continue;
        }
        if (kernel.longestSeconds > known->longestSeconds) {
            std::swap(kernel, *known);
        }
        known->launches += kernel.launches;
        known->seconds += kernel.seconds;
    }
    for (const LineTime& line : later.lines) {
        LineTime& sum = entryForLine(lines, line);
        for (std::size_t part = 0; part < line.seconds.size(); ++part) {
            sum.seconds[part] += line.seconds[part];
        }
    }
}

std::string_view nameOf(Resource resource) {
    return resourceWords.at(static_cast<std::size_t>(resource)).name;
}

std::string_view nameOf(OccupancyLimit limit) {
    constexpr std::array names{"warps", "groups", "registers", "local-memory", "grid"};
    return names.at(static_cast<std::size_t>(limit));
}

std::string titleOf(Resource resource, Language language) {
    return inWordsOf(language,
                     std::string(resourceWords.at(static_cast<std::size_t>(resource)).title));
}

} // namespace gpulab
