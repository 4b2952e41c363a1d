#include "course/gpu_file.h"

#include "course/toml_table.h"
#include "gpu/gpus.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

namespace gpulab {
namespace {

/// Reads each key that is there over the figure of the GPU that the file is `like`.
class FigureReader {
public:
    explicit FigureReader(const TomlTable& file) : file_(file) {}

    /// The key is in units of `unit`.
    void number(std::string_view key, double& figure, double least, double most, double unit = 1) {
        keys_.push_back(key);
        figure = file_.has(key) ? unit * file_.number(key, least, most) : figure;
    }

    void count(std::string_view key, std::uint32_t& figure, int least, int most, int unit = 1) {
        keys_.push_back(key);
        if (file_.has(key)) {
            figure = static_cast<std::uint32_t>(unit * file_.wholeNumber(key, least, most));
        }
    }

    void refuseOtherKeys() const { file_.allowOnly(keys_); }

private:
    const TomlTable& file_;
    std::vector<std::string_view> keys_{"format", "name", "like"};
};

Gpu relativeOf(const TomlTable& file) {
    const std::string id = file.text("like");
    try {
        return chooseModelledGpu(gpuNamed(lowercase(id)).id);
    } catch (const UsageError& error) {
        file.fail("like", std::string("must name the nearest GPU of the table: ") + error.what());
    }
}

Gpu readGpu(const fs::path& path) {
    const TomlTable file = TomlTable::read(path);
    Gpu gpu = relativeOf(file);
    gpu.id = path.string();
    gpu.name = file.text("name");
    if (gpu.name.empty() || gpu.name.size() > 100) {
        file.fail("name", "must have from 1 to 100 characters");
    }
    Multiprocessor& each = gpu.multiprocessor;
    FigureReader read(file);
    read.count("multiprocessors", gpu.multiprocessors, 1, 4096);
    read.number("clock-ghz", gpu.clockGigahertz, 0.05, 20);
    read.number("dram-gb-per-second", gpu.gigabytesPerSecond, 1, 1e5);
    read.number("dram-share-one-way", gpu.dramOneWay, 0.05, 1);
    read.number("dram-share-both-ways", gpu.dramBothWays, 0.05, 1);
    read.number("memory-gib", gpu.memoryGibibytes, 0.25, 4096);
    read.number("l2-mib", gpu.l2Bytes, 0.0625, 2047, 1 << 20);
    read.number("l2-bytes-per-cycle", gpu.l2BytesPerCycle, 8, 1e5);
    read.number("atomic-sectors-per-cycle", gpu.atomicsPerCycle, 0.1, 1e4);
    read.number("launch-us", gpu.launchSeconds, 0.01, 1000, 1e-6);
    read.number("link-gb-per-second", gpu.linkGigabytesPerSecond, 0.1, 1e4);
    read.number("local-latency", gpu.latency.local, 1, 1e4);
    read.number("l1-latency", gpu.latency.l1, 1, 1e4);
    read.number("l2-latency", gpu.latency.l2, 1, 1e4);
    read.number("dram-latency", gpu.latency.dram, 1, 1e4);
    read.number("group-cycles", gpu.latency.group, 30, 1e4);
    const auto warpsOfLargestGroup = static_cast<int>(gpu.warpsOf(gpu.model.maxGroupSize));
    read.count("max-warps", each.maxWarps, warpsOfLargestGroup, 256);
    read.count("max-groups", each.maxGroups, 1, 256);
    const auto leastLocal = static_cast<int>(gpu.model.localBytes + each.reservedBytes) >> 10;
    read.count("local-kib", each.localBytes, leastLocal, 1024, 1 << 10);
    read.count("l1-kib", each.l1Bytes, 1, 4096, 1 << 10);
    read.number("l1-bytes-per-cycle", each.l1BytesPerCycle, 4, 1024);
    read.number("request-cycles", each.requestCycles, 0.25, 16);
    read.number("issue-per-cycle", each.issuePerCycle, 0.25, 64);
    read.number("fp32-lanes", each.fp32Lanes, 1, 4096);
    read.number("fp64-lanes", each.fp64Lanes, 0.25, 4096);
    read.number("integer-lanes", each.integerLanes, 1, 4096);
    read.number("special-lanes", each.specialLanes, 1, 4096);
    read.refuseOtherKeys();
    if (each.localIsInL1 && each.l1Bytes <= each.localBytes) {
        file.fail(file.has("l1-kib") ? "l1-kib" : "local-kib",
                  "leaves no room for a cache: l1-kib includes local-kib, and must be more");
    }
    return gpu;
}

} // namespace

Gpu chooseGpu(const std::string& nameOrFile) {
    const std::string lower = lowercase(nameOrFile);
    return lower.ends_with(".toml") ? readGpu(nameOrFile) : gpuNamed(lower);
}

Gpu chooseModelledGpu(const std::string& nameOrFile) {
    Gpu gpu = chooseGpu(nameOrFile);
    if (!gpu.predicts()) {
        throw UsageError("of the " + gpu.name + " only the roof is known, which `gpulab roofline " +
                         "--gpu " + gpu.id + "` draws");
    }
    return gpu;
}

} // namespace gpulab
