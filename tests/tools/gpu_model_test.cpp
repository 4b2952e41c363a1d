// The model's arithmetic, and GPUs from users' files.
#include "course/gpu_file.h"
#include "gpu/caches.h"
#include "gpu/gpus.h"
#include "gpu/launch_time.h"
#include "support/test.h"

#include <gpulab/base/errors.h>

#include <random>

using namespace gpulab;

namespace {

Demand randomDemand(std::mt19937& random) {
    const auto upTo = [&](double most) {
        return std::pow(most, std::uniform_real_distribution(0.0, 1.0)(random)) - 1;
    };
    Demand demand{.groups = std::floor(1 + upTo(1e6)),
                  .occupancy = {1 + static_cast<std::uint32_t>(random() % 16)}};
    const auto total = [&] { return demand.groups * upTo(1e4); };
    demand.usage = {total(), total(), total(), total(), total(), total(), total(),
                    total(), total(), total(), total(), total(), total()};
    demand.usage.partialSectors = std::min(demand.usage.partialSectors, demand.usage.storedSectors);
    demand.dramLoadedBytes = total();
    demand.dramStoredBytes = total();
    demand.mean.path = 360 + upTo(1e5);
    demand.mean.alone = demand.mean.path + upTo(1e5);
    demand.tripsInPhase = upTo(100);
    return demand;
}

Gpu gpuFromText(const std::string& text) {
    const ScratchFolder folder;
    writeFile(folder.path() / "my gpu.toml", text);
    return chooseGpu(folder.path() / "my gpu.toml");
}

} // namespace

TEST_CASE("model: the table's peaks are the makers'") {
    const std::pair<const char*, double> teraflops[] = {
        {"t4", 8.1},         {"v100", 15.7},    {"a100", 19.5},    {"h100", 66.9},
        {"rtx2080ti", 13.4}, {"rtx3080", 29.8}, {"rtx3090", 35.6}, {"a6000", 38.7},
        {"rtx4090", 82.6},   {"mi100", 23.1},   {"c2050", 1.03}};
    for (const auto& [id, peak] : teraflops) {
        CAPTURE(id);
        CHECK(gpuNamed(id).peakGigaflops() == Approx(1000 * peak).epsilon(0.01));
    }
    CHECK(std::size(teraflops) == allGpus().size());
}

TEST_CASE("model: occupancy follows the rules of allocation") {
    const auto fits = [](const char* id, GroupNeeds needs) {
        const Occupancy occupancy = gpuNamed(id).occupancy(needs);
        return std::pair(occupancy.groups, occupancy.limit);
    };
    using enum OccupancyLimit;
    CHECK(fits("t4", {256, 0, 64}) == std::pair(4U, Warps));
    CHECK(fits("t4", {256, 0, 65}) == std::pair(3U, Registers));
    CHECK(fits("t4", {32, 0, 16}) == std::pair(16U, Groups));
    // 37 registers become 40, and each scheduler has room for 12 such warps.
    CHECK(fits("v100", {128, 0, 37}) == std::pair(12U, Registers));
    CHECK(fits("v100", {320, 0, 37}) == std::pair(4U, Registers));
    // Each group has 1 KiB more, of 100.
    CHECK(fits("a6000", {64, 20 << 10, 32}) == std::pair(4U, LocalMemory));
    CHECK(gpuNamed("a6000").occupancy({1024, 0, 32}).fraction == Approx(2.0 / 3));
    CHECK(gpuNamed("a100").registersFor(1024, 1) == 64);
    CHECK(gpuNamed("a100").registersFor(256, 2) == 128);
    CHECK(gpuNamed("a100").registersFor(32, 1) == 255);
}

TEST_CASE("model: no resource takes longer than the launch, and more work never takes less") {
    std::mt19937 random(5);
    for (int round = 0; round < 2000; ++round) {
        const Gpu& gpu = allGpus()[random() % (allGpus().size() - 1)];
        const Demand demand = randomDemand(random);
        const LaunchTime time = timeOfLaunch(demand, gpu);
        CAPTURE(round, gpu.id);
        REQUIRE(std::isfinite(time.seconds));
        REQUIRE(std::ranges::max(time.alone.seconds) <= time.seconds * (1 + 1e-9));
        REQUIRE(secondsOfPart(demand.usage, demand, time) <= time.seconds * (1 + 1e-9));

        Demand more = demand;
        more.usage.add(demand.usage);
        more.dramLoadedBytes *= 2;
        more.dramStoredBytes *= 2;
        REQUIRE(timeOfLaunch(more, gpu).seconds >= time.seconds * (1 - 1e-9));
    }
}

TEST_CASE("model: one group more than a wave takes as long as two waves") {
    const Gpu& gpu = gpuNamed("t4");
    const auto secondsOf = [&](double groups) {
        const Demand demand{.groups = groups,
                            .occupancy = {1},
                            .usage = {.fp32 = groups * 1e6},
                            .mean = {1e5, 5e5}};
        return timeOfLaunch(demand, gpu).seconds - gpu.launchSeconds;
    };
    CHECK(secondsOf(40) == Approx(5e5 / 1.59e9));
    CHECK(secondsOf(1) == Approx(secondsOf(40)));
    CHECK(secondsOf(41) == Approx(secondsOf(80)));
    CHECK(secondsOf(41) == Approx(2 * secondsOf(40)));
}

TEST_CASE("model: transfers add to the kernels, unless they run beside them") {
    const Gpu& gpu = gpuNamed("t4");
    constexpr std::uint64_t bytes = 126'000'000; // 10 ms on its link.
    const auto secondsWith = [&](std::uint64_t free) {
        Prediction prediction{.seconds = 0.015};
        addHostTime({0, 2 * bytes, bytes, bytes, free, free}, gpu, prediction);
        return prediction.seconds;
    };
    CHECK(secondsWith(0) == Approx(0.035));
    CHECK(secondsWith(bytes / 2) == Approx(0.025));
    CHECK(secondsWith(bytes) == Approx(0.015));
}

TEST_CASE("model: L2 serves what a wave shares, and keeps arrays that fit") {
    constexpr double mib = 1 << 20;
    const int a = 0;
    const int b = 0;
    // A product's strips: groups in a row share one of a, and groups in a column one of b.
    const std::vector<ArrayUse> strips{{&a, 32 * mib, false, mib, {0, 1, 1}},
                                       {&b, 32 * mib, false, mib, {1, 0, 1}}};
    CHECK(footprintOf(strips, 64, {32, 32, 1}) == 34 * mib);
    CHECK(L2Cache(4 * mib).launch(strips, {32, 32, 1}, 64).loadedBytes == 16 * 34 * mib);
    CHECK(L2Cache(72 * mib).launch(strips, {32, 32, 1}, 64).loadedBytes == 64 * mib);

    L2Cache cache(4 * mib);
    const auto reading = [&](const int& array, double bytes) {
        return cache.launch({{&array, bytes, false, bytes / 1024}}, {1024, 1, 1}, 160).loadedBytes;
    };
    CHECK(reading(a, 3 * mib) == 3 * mib);
    CHECK(reading(a, 3 * mib) == 0);
    CHECK(reading(b, 3 * mib) == 3 * mib);
    CHECK(reading(a, 3 * mib) == 3 * mib);
}

TEST_CASE("model: a second pass hits in a cache that holds the first") {
    ReuseTimes times;
    for (int line = 0; line < 700; ++line) {
        times.addFirstUseOfLine();
        times.addReuseOfLine(700);
        times.addReuseOfSector(700);
    }
    CHECK(times.missedShare(1000, 1400) == 0);
    CHECK(times.missedShare(70, 1400) == Approx(0.9).epsilon(0.02));
}

TEST_CASE("gpu file: it changes the figures of a GPU of the table") {
    const std::string text = "format = 1\nname = \"Lab's L4\"\nlike = \"rtx4090\"\n"
                             "multiprocessors = 58\nclock-ghz = 2.04\ndram-gb-per-second = 300\n";
    const Gpu gpu = gpuFromText(text);
    CHECK(gpu.name == "Lab's L4");
    CHECK(gpu.peakGigaflops() == Approx(30290).epsilon(0.001));
    CHECK(gpu.gigabytesPerSecond == 300);
    CHECK(gpu.latency.dram == gpuNamed("rtx4090").latency.dram);
    CHECK(gpuFromText("\xEF\xBB\xBF" + text + "l2-mib = 48\r\n").l2Bytes == 48 << 20);
    CHECK(chooseGpu("A100").id == "a100");
}

TEST_CASE("gpu file: an error names the key and the cure") {
    const auto errorOf = [](const std::string& text) {
        return test::messageOf<UsageError>(
            [&] { gpuFromText("format = 1\nname = \"x\"\n" + text); });
    };
    CHECK_CONTAINS(errorOf(""), "like");
    CHECK_CONTAINS(errorOf("like = \"a10\""), "a100");
    CHECK_CONTAINS(errorOf("like = \"c2050\""), "only the roof");
    CHECK_CONTAINS(errorOf("like = \"t4\"\nclock-ghz = 1590"), "clock-ghz");
    CHECK_CONTAINS(errorOf("like = \"t4\"\nmultiprocessors = 0"), "multiprocessors");
    CHECK_CONTAINS(errorOf("like = \"t4\"\nclock-gz = 1.5"), "clock-ghz");
    CHECK_CONTAINS(errorOf("like = \"t4\"\nlocal-kib = 128"), "no room for a cache");
    CHECK_CONTAINS(test::messageOf<UsageError>([] { chooseGpu("absent.toml"); }), "absent.toml");
}
