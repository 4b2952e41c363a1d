#include "engine/server/predictor.h"

#include "engine/compiler/compiler.h"
#include "gpu/launch_time.h"
#include "protocol/wire.h"

#include <fmt/core.h>

namespace gpulab::engine {
namespace {

constexpr std::size_t mostKeptSamples = 256, mostArrays = 256;

std::string keyOf(const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments) {
    wire::Writer key;
    key(reinterpret_cast<std::uintptr_t>(&kernel), grid);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        key(kernel.usesValue[i] ? argument.value : "",
            reinterpret_cast<std::uintptr_t>(argument.buffer.get()), argument.offset,
            argument.bytes);
    }
    return std::move(key.bytes);
}

} // namespace

std::optional<LaunchPrediction> Predictor::predict(Program& program, const std::string& symbol,
                                                   const Grid& grid,
                                                   std::span<const Argument> arguments,
                                                   const CudaContext& cuda) {
    if (grid.groups.volume() == 0) {
        return std::nullopt;
    }
    std::string& refusal = refusals_[{&program, symbol}];
    std::string failure = refusal;
    try {
        if (failure.empty()) {
            const Kernel& kernel = program.optimizedKernel(symbol);
            const LaunchSample& sample = sampleOf(kernel, grid, arguments, cuda);
            if (sample.failure.empty()) {
                return add(kernel, grid, sample);
            }
            failure = sample.failure;
        }
    } catch (const Unsupported& reason) {
        failure = refusal = reason.what();
    }
    if (whyNotAll_.empty()) {
        whyNotAll_ =
            fmt::format("in kernel '{}', {}", program.kernel(symbol).signature.name, failure);
    }
    return std::nullopt;
}

void Predictor::forgetKernels() {
    samples_.clear();
    refusals_.clear();
}

const LaunchSample& Predictor::sampleOf(const Kernel& kernel, const Grid& grid,
                                        std::span<const Argument> arguments,
                                        const CudaContext& cuda) {
    const std::string key = keyOf(kernel, grid, arguments);
    if (const auto known = samples_.find(key);
        known != samples_.end() && (!known->second.followsData || !known->second.failure.empty())) {
        return known->second;
    }
    if (samples_.size() >= mostKeptSamples) {
        samples_.clear();
    }
    std::uint64_t limit = policy_.stepsPerPrediction;
    if (const std::uint64_t all = policy_.stepsOfPredictions; all != 0) {
        limit = std::min(limit, all - std::min(all, steps_));
    }
    const LaunchSample& sample = samples_[key] =
        sampleLaunch(gpu_, kernel, grid, arguments, cuda, limit);
    steps_ += sample.steps;
    return sample;
}

Demand Predictor::demandOf(const LaunchSample& sample, const Grid& grid) {
    const Measurements& all = sample.all;
    Demand demand{.groups = static_cast<double>(grid.groups.volume()),
                  .occupancy = sample.residency.occupancy,
                  .hottestAtomicCycles = sample.hottestAtomicCycles,
                  .tripsInPhase = all.phasesWithTrips > 0 ? all.trips / all.phasesWithTrips : 0};
    for (const auto& parts : all.lines) {
        for (const Usage& part : parts) {
            demand.usage.add(part);
        }
    }
    std::vector<ArrayUse> arrays;
    arrays.reserve(all.arrays.size());
    for (const auto& [key, use] : all.arrays) {
        arrays.push_back(use);
    }
    const double wave =
        std::min<double>(demand.occupancy.groups * gpu_.multiprocessors, demand.groups);
    const DramTraffic traffic = l2_.launch(arrays, grid.groups, wave);
    // A group that comes back to its data late loads it again, unless L2 holds that of its whole
    // wave. The groups of the wave share those loads as they shared the first.
    const double ofWave = footprintOf(arrays, wave, grid.groups);
    const double again = ofWave > gpu_.l2Bytes ? all.lateReuseBytes * ofWave /
                                                     (wave * footprintOf(arrays, 1, grid.groups))
                                               : 0;
    const double fromL2 = demand.usage.loadedSectors * gpu_.model.sectorBytes;
    demand.dramLoadedBytes = std::min(traffic.loadedBytes + again, fromL2);
    demand.dramStoredBytes = traffic.storedBytes;

    const double dramShare = fromL2 > 0 ? demand.dramLoadedBytes / fromL2 : 0;
    const GroupCycles sum = all.cycles.between(dramShare);
    demand.mean = {sum.path / demand.groups, sum.alone / demand.groups};
    demand.longestCycles = all.longest.between(dramShare).path;
    return demand;
}

LaunchPrediction Predictor::add(const Kernel& kernel, const Grid& grid,
                                const LaunchSample& sample) {
    const Demand demand = demandOf(sample, grid);
    const LaunchTime time = timeOfLaunch(demand, gpu_);
    const Residency& residency = sample.residency;
    Prediction launch{
        .gpu = gpu_.name,
        .seconds = time.seconds,
        .alone = time.alone,
        .trafficBytes = demand.usage.requestedSectors * gpu_.model.sectorBytes,
        .dramBytes = demand.dramLoadedBytes + demand.dramStoredBytes,
        .guessed = sample.guessed,
        .kernels = {{kernel.signature.name, 1, time.seconds, time.seconds, grid.groupSize.volume(),
                     residency.localBytes, residency.registers, residency.spilledRegisters,
                     residency.occupancy}}};
    for (std::size_t line = 1; line < kernel.lines.size(); ++line) {
        LineTime& times =
            launch.lines.emplace_back(LineTime{kernel.lines[line].file, kernel.lines[line].line});
        for (std::size_t part = 0; part < times.seconds.size(); ++part) {
            times.seconds[part] = secondsOfPart(sample.all.lines[line][part], demand, time);
        }
    }
    prediction_.append(launch);
    profile_.add(sample.profile);
    noteReadings(sample, demand.groups);
    return {demand,
            time.seconds,
            time.alone.limiter(),
            residency.registers,
            residency.spilledRegisters,
            sample.guessed};
}

void Predictor::noteReadings(const LaunchSample& sample, double groups) {
    lastLoaded_.clear();
    for (const auto& [key, use] : sample.all.arrays) {
        if (use.stores) {
            continue;
        }
        lastLoaded_.push_back(static_cast<const Buffer*>(use.array));
        auto reading = std::ranges::find(readings_, use.array, &Reading::array);
        if (reading == readings_.end()) {
            if (readings_.size() >= mostArrays) {
                continue;
            }
            reading = readings_.insert(reading, {use.array});
        }
        reading->bytes = std::max(reading->bytes, use.groupBytes * groups);
        reading->times += use.requestedBytes / use.groupBytes;
    }
}

void Predictor::fillIn(Simulation& simulation) const {
    simulation.sampledProfile = profile_;
    double loaded = 0;
    double reloaded = 0;
    for (const Reading& reading : readings_) {
        loaded += reading.bytes;
        reloaded += reading.bytes * std::clamp(reading.times - 1, 0.0, 1.0);
    }
    simulation.sampledProfile.reloadedShare = loaded > 0 ? reloaded / loaded : 0;
    simulation.prediction = prediction_;
    simulation.whyNotAllPredicted = whyNotAll_;
}

} // namespace gpulab::engine
