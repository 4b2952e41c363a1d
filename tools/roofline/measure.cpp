#include "roofline/measure.h"

#include "result/units.h"

#include <JC/util.h>
#include <gpulab/base/process.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <random>

namespace gpulab {
namespace {

using Words = Buffer<const cl_uint>;

constexpr int repeats = 4; // Steps in one round of compute.cl.
constexpr std::size_t localTileBytes = 16384;

std::string vectorOf(const std::string& type, unsigned width) {
    return width == 1 ? type : type + std::to_string(width);
}

double seconds(const jc::Timer& timer) {
    return std::chrono::duration<double>(timer.elapsed()).count();
}

/// 64 vectors of up to 16 elements: between 0.25 and 0.75, so that x * a + b settles, or any bits.
template <typename T>
Buffer<T> seeds(Resources& resources) {
    std::mt19937 random(1);
    std::vector<T> values(std::size_t{64} * 16);
    for (T& value : values) {
        value = std::is_integral_v<T>
                    ? static_cast<T>(random())
                    : static_cast<T>(0.25 + 0x1p-33 * static_cast<double>(random()));
    }
    Buffer<T> buffer = resources.allocate<T>(values.size());
    resources.upload(buffer, values);
    return buffer;
}

} // namespace

RoofMeter::RoofMeter(Resources& resources, std::filesystem::path kernelFolder)
    : resources_(resources), kernelFolder_(std::move(kernelFolder)) {
    const DeviceFacts facts = detail::factsOf(resources.device());
    cpu_ = facts.kind == DeviceKind::Cpu;
    computeUnits_ = facts.computeUnits;
    readGroup_ = cpu_ ? 1 : std::min<std::size_t>(64, facts.maxGroupSize);
    readWidth_ = cpu_ ? std::clamp(facts.floatWidth, 4U, 16U) : 4;
}

template <typename T>
double RoofMeter::computeRate(const std::string& mode, Shape shape) {
    const std::string type = detail::kernelTypeName<T>();
    const KernelRef<void(Buffer<const T>, Buffer<T>, int)> kernel(
        resources_, kernelFolder_ / "compute.cl", "compute",
        fmt::format("-D REAL={} -D VECTOR={} -D CHAINS={} -D REPEATS={} -D MODE_{}", type,
                    vectorOf(type, shape.width), shape.chains, repeats, mode));
    const std::size_t group = cpu_ ? 1 : groupFor(kernel.kernel());
    const std::size_t groups = computeUnits_ * 32;
    const Buffer<T> in = seeds<T>(resources_);
    const Buffer<T> out = resources_.allocate<T>(groups * group * shape.width);
    const auto launch = [&](int rounds) {
        return launchKernel(resources_, groups, group, kernel, in, out, rounds);
    };
    return 2e-9 * repeats * shape.chains * static_cast<double>(out.size()) /
           secondsPerRound(launch, 0.015);
}

Roof RoofMeter::measureAll() {
    const DeviceFacts facts = detail::factsOf(resources_.device());
    Roof roof{.name = facts.name, .driver = facts.platform + " " + facts.driver};
    roof.ceilings.push_back(peak());
    addOtherComputeCeilings(roof);
    roof.ceilings.push_back(mainMemory());
    addCacheCeilings(roof);
    roof.ceilings.push_back(transfer());
    if (clockIsOff_) {
        roof.notes.emplace_back("The driver's event clock disagreed with the host's, which was "
                                "used instead.");
    }
    if (unsteady_) {
        roof.notes.emplace_back("Some times did not grow in step with the work, so the machine was "
                                "probably busy. Measure again when it is quiet.");
    }
    if (streamBytes() * 3 < facts.cacheBytes * 4) {
        roof.notes.emplace_back("Too little memory was free to get far beyond the cache, so the "
                                "main memory ceiling may be too high.");
    }
    return roof;
}

Ceiling RoofMeter::peak() {
    double rate = 0;
    const auto attempt = [&](Shape shape) {
        if (const double reached = computeRate<float>("MULTIPLY_ADD", shape); reached > rate) {
            rate = reached;
            best_ = shape;
        }
    };
    for (const unsigned width : {1U, 4U, 8U, 16U}) {
        attempt({width, 8});
    }
    // A vector twice as wide as the registers does the work of twice the chains, so try both ways.
    const Shape first = best_;
    attempt({first.width, 12});
    attempt({first.width, 4});
    if (first.width == 16) {
        attempt({8, 12});
    }
    attempt(best_);
    return {ceilings::fp32, "FP32 FMA", CeilingKind::Compute, rate,
            fmt::format("{} chains of {}", best_.chains, vectorOf("float", best_.width))};
}

void RoofMeter::addOtherComputeCeilings(Roof& roof) {
    const auto add = [&](const char* id, const char* label, const std::string& type, Shape shape,
                         double rate) {
        roof.ceilings.push_back(
            {id, label, CeilingKind::Compute, rate,
             fmt::format("{} chains of {}", shape.chains, vectorOf(type, shape.width))});
    };
    add(ceilings::fp32NoFma, "FP32 no FMA", "float", best_, computeRate<float>("SEPARATE", best_));
    add(ceilings::int32, "INT32", "uint", best_,
        std::max(computeRate<cl_uint>("INTEGER_MULTIPLY", best_),
                 computeRate<cl_uint>("INTEGER_ADD", best_)));
    if (detail::factsOf(resources_.device()).hasDouble) {
        const Shape shape{std::max(1U, best_.width / 2), best_.chains};
        add(ceilings::fp64, "FP64 FMA", "double", shape,
            computeRate<double>("MULTIPLY_ADD", shape));
    }
}

std::size_t RoofMeter::streamBytes() const {
    const DeviceFacts facts = detail::factsOf(resources_.device());
    const std::size_t room =
        std::min<std::size_t>({facts.globalBytes / 8, usableMemoryBytes() / 8,
                               resources_.device().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()});
    return std::bit_floor(std::min(std::max<std::size_t>(256 << 20, 4 * facts.cacheBytes), room));
}

Ceiling RoofMeter::mainMemory() {
    const std::size_t bytes = streamBytes();
    const Buffer<cl_uint> arrays[] = {randomBuffer(bytes), randomBuffer(bytes),
                                      randomBuffer(bytes)};
    Ceiling best{ceilings::memory, "Main memory", CeilingKind::Bandwidth};
    for (const unsigned width : {1U, readWidth_}) {
        const KernelRef<void(Words, Words, Buffer<cl_uint>)> kernel(memoryKernel("triad", width));
        const std::size_t group = groupFor(kernel.kernel());
        const auto launch = [&] {
            return launchKernel(resources_, bytes / 4 / width / group, group, kernel, arrays[0],
                                arrays[1], arrays[2]);
        };
        for (int run = 0; run < 8; ++run) {
            const double rate = 3e-9 * static_cast<double>(bytes) / secondsOf(launch);
            if (rate > best.rate) {
                best.rate = rate;
                best.method =
                    fmt::format("triad, {} for each work-item, 3 arrays of {}",
                                bytesText(4.0 * width), bytesText(static_cast<double>(bytes)));
            }
        }
    }
    return best;
}

void RoofMeter::addCacheCeilings(Roof& roof) {
    const std::size_t largest = streamBytes();
    const Buffer<cl_uint> data = randomBuffer(largest);
    std::vector<SweepPoint> sweep;
    for (std::size_t bytes = 8192; bytes <= largest; bytes *= 2) {
        sweep.push_back({static_cast<double>(bytes), readRate("sweep", data, bytes)});
    }
    int number = 0;
    for (const SweepPoint& level : cacheLevels(sweep, roof.bandwidth())) {
        roof.ceilings.push_back({fmt::format("cache-{}", ++number),
                                 "Cache to " + bytesText(level.bytes), CeilingKind::Bandwidth,
                                 level.rate, "a plateau in a sweep of reads"});
    }
    roof.ceilings.push_back({ceilings::local, "Local memory", CeilingKind::Bandwidth,
                             readRate("scratch", data, localTileBytes), "reads of a 16 KiB tile"});
}

double RoofMeter::readRate(const char* kernelName, const Buffer<cl_uint>& data, std::size_t bytes) {
    const std::size_t vectorBytes = std::size_t{4} * readWidth_;
    const std::size_t items = computeUnits_ * readGroup_ * (cpu_ ? 1 : 32);
    const Buffer<cl_uint> out = resources_.allocate<cl_uint>(items * readWidth_);
    const KernelRef<void(Words, Buffer<cl_uint>, int, cl_uint)> kernel(
        memoryKernel(kernelName, readWidth_));
    const auto launch = [&](int rounds) {
        return launchKernel(resources_, items / readGroup_, readGroup_, kernel, data, out, rounds,
                            bytes / vectorBytes - 1);
    };
    return 8e-9 * static_cast<double>(items * vectorBytes) / secondsPerRound(launch, 0.008);
}

Ceiling RoofMeter::transfer() {
    // A plain write, never a mapping, which a CPU would "transfer" in no time.
    const std::size_t bytes = streamBytes() / 2;
    std::vector<cl_uint> host(bytes / sizeof(cl_uint));
    const Buffer<cl_uint> buffer = randomBuffer(bytes);
    resources_.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, host.data());
    double best = 0;
    for (int run = 0; run < 4; ++run) {
        jc::Timer timer;
        timer.start();
        resources_.queue().enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, host.data());
        resources_.queue().finish();
        best = std::max(best, 1e-9 * static_cast<double>(bytes) / seconds(timer));
    }
    return {ceilings::transfer, "Host transfer", CeilingKind::Bandwidth, best,
            bytesText(static_cast<double>(bytes)) + " to the device, from pageable memory"};
}

cl::Kernel RoofMeter::memoryKernel(const char* name, unsigned width) {
    return resources_.kernel(
        kernelFolder_ / "memory.cl", name,
        fmt::format("-D VECTOR={} -D GROUP={}", vectorOf("uint", width), readGroup_));
}

std::size_t RoofMeter::groupFor(const cl::Kernel& kernel) const {
    return std::bit_floor(std::min<std::size_t>(
        256, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(resources_.device())));
}

Buffer<cl_uint> RoofMeter::randomBuffer(std::size_t bytes) {
    // Compression works within a few cache lines, so one random block may repeat.
    std::vector<cl_uint> block(std::min<std::size_t>(bytes, 1 << 20) / sizeof(cl_uint));
    std::generate(block.begin(), block.end(), std::mt19937(2));
    Buffer<cl_uint> buffer = resources_.allocate<cl_uint>(bytes / sizeof(cl_uint));
    const std::size_t blockBytes = block.size() * sizeof(cl_uint);
    for (std::size_t offset = 0; offset < bytes; offset += blockBytes) {
        resources_.queue().enqueueWriteBuffer(buffer, CL_FALSE, offset, blockBytes, block.data());
    }
    resources_.queue().finish();
    return buffer;
}

double RoofMeter::secondsOf(const std::function<cl::Event()>& launch) {
    jc::Timer timer;
    timer.start();
    const cl::Event done = launch();
    done.wait();
    const double wall = seconds(timer);
    const double event =
        1e-9 * static_cast<double>(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                   done.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    // A first launch may compile, so only a launch that took far too little on its own is doubted.
    clockIsOff_ |= event > wall * 1.05 + 1e-4;
    return clockIsOff_ || event < 0.5 * wall - 2e-3 ? wall : event;
}

/// Finds a number of rounds that takes about `span` seconds, and checks that twice as
/// many take twice as long.
double RoofMeter::secondsPerRound(const std::function<cl::Event(int rounds)>& launch, double span) {
    const auto bestOf = [&](int runs, cl_int rounds) {
        double best = INFINITY;
        for (int run = 0; run < runs; ++run) {
            best = std::min(best, secondsOf([&] { return launch(rounds); }));
        }
        return best;
    };
    cl_int rounds = 16;
    for (double time = bestOf(2, rounds); time < span / 2 && rounds < (1 << 25);
         time = bestOf(1, rounds)) {
        rounds = static_cast<cl_int>(rounds * std::clamp(span / time, 1.5, 16.0));
    }
    double single = INFINITY;
    double twice = INFINITY;
    const auto scales = [&] { return twice > 1.7 * single && twice < 2.3 * single; };
    for (int attempt = 0; attempt < 4 && !scales(); ++attempt) {
        single = std::min(single, bestOf(2, rounds));
        twice = std::min(twice, bestOf(3, 2 * rounds));
    }
    if (twice < 1.1 * single && rounds >= (1 << 25)) {
        throw std::runtime_error("a kernel's time does not depend on its work");
    }
    unsteady_ |= !scales();
    return twice / (2.0 * rounds);
}

} // namespace gpulab
